"""Reading a verdict."""

from pytest_judge.graders.cleaning import answer_text
from pytest_judge.records import FAIL, PASS, Reading


def read_verdict(
    reply: str, *, cut_off: bool = False, words: tuple[str, str] = (PASS, FAIL)
) -> Reading:
    text = answer_text(reply).strip("*. ").upper()
    answer = {words[0].upper(): PASS, words[1].upper(): FAIL}.get(text)
    return Reading(answer, "a bare verdict" if answer else "no verdict")
