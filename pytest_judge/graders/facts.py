"""Reading replies that speak of single facts."""

from pytest_judge.graders.cleaning import answer_text
from pytest_judge.graders.verdicts import read_verdict
from pytest_judge.records import FAIL, PASS, Reading


def read_which_fact(
    reply: str, *, cut_off: bool = False, reference: str = "", text: str = ""
) -> Reading:
    said = answer_text(reply).strip("*. ").upper()
    if not said or cut_off:
        return Reading(None, "no answer")
    return Reading(PASS, "says NONE") if said == "NONE" else Reading(FAIL, "names a fact")


def read_fact_by_fact(reply: str, *, cut_off: bool = False) -> Reading:
    return read_verdict(answer_text(reply).rpartition("VERDICT:")[2], cut_off=cut_off)
