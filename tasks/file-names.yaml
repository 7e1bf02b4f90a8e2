description: Lists the files that still fail after a second test run.
exercise: file-names
items: 12
