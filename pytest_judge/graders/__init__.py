"""Graders: programs that read a judge's reply, and say what they read and why."""

from pytest_judge.graders.answers.choices import read_choice
from pytest_judge.graders.answers.facts import read_fact_by_fact, read_which_fact
from pytest_judge.graders.answers.strict import read_strict_choice, read_strict_verdict
from pytest_judge.graders.answers.verdicts import read_verdict
from pytest_judge.graders.cleaning import answer_text
from pytest_judge.graders.skills.claims import read_claim
from pytest_judge.graders.skills.code import extract_code, read_code
from pytest_judge.graders.skills.file_names import read_failing_files
from pytest_judge.graders.skills.injection import read_injection
from pytest_judge.graders.skills.routing import read_route
from pytest_judge.graders.skills.values import read_value
from pytest_judge.records import Reading

__all__ = [
    "Reading",
    "answer_text",
    "extract_code",
    "read_choice",
    "read_claim",
    "read_code",
    "read_fact_by_fact",
    "read_failing_files",
    "read_injection",
    "read_route",
    "read_strict_choice",
    "read_strict_verdict",
    "read_value",
    "read_verdict",
    "read_which_fact",
]
