"""Graders: programs that read a judge's reply, and say what they read and why."""

from pytest_judge.graders.choices import read_choice
from pytest_judge.graders.cleaning import answer_text
from pytest_judge.graders.facts import read_fact_by_fact, read_which_fact
from pytest_judge.graders.verdicts import read_verdict
from pytest_judge.records import Reading

__all__ = [
    "Reading",
    "answer_text",
    "read_choice",
    "read_fact_by_fact",
    "read_verdict",
    "read_which_fact",
]
