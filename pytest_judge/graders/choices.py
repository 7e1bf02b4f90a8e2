"""Reading a choice."""

from collections.abc import Mapping

from pytest_judge.graders.cleaning import answer_text
from pytest_judge.records import Reading


def read_choice(reply: str, options: Mapping[str, str], *, cut_off: bool = False) -> Reading:
    letter = answer_text(reply).partition(".")[0].strip("*() ").upper()
    return Reading(letter, "a bare letter") if letter in options else Reading(None, "no letter")
