"""Grading the exercises that test a skill other than judging."""
