name: test-results
facts:
  tester: person
  file: file
  passed: &counts {kind: number, between: [2, 40]}
  failed: *counts
  day: weekday
swap: [passed, failed]
wordings:
  - "{tester} ran the tests for {file} on {day}: {passed} passed and {failed} failed."
  - "When {tester} tested {file} on {day}, {failed} tests failed and {passed} passed."
  - "On {day}, {tester} tested {file} and got {passed} passes and {failed} failures."
  - "The tests for {file}, run by {tester} on {day}, ended with {failed} failures and {passed} passes."
  - "In the test run of {file} by {tester} on {day}, {passed} tests passed while {failed} failed."
  - "Testing {file} on {day}, {tester} had {failed} failing and {passed} passing tests."
  - "There were {passed} passes and {failed} failures when {tester} ran the {file} tests on {day}."
