"""Reading PASS or FAIL, or the user's own two words."""

import re
from dataclasses import replace

from pytest_judge.graders.answers.echoes import addressed_text, without_echoes, without_quotations
from pytest_judge.graders.answers.grammar import (
    CLAUSE_END,
    NOBODY,
    UNQUALIFIED,
    Form,
    mark,
    mark_yes_or_no,
)
from pytest_judge.graders.answers.markup import prose
from pytest_judge.graders.answers.settling import settle
from pytest_judge.graders.answers.words import TRUTHS, are_usual, field_verdict, word_pattern
from pytest_judge.graders.cleaning import is_bare
from pytest_judge.graders.sentences import any_case
from pytest_judge.records import FAIL, PASS, Reading

_VERDICTS = {"P": PASS, "F": FAIL}
_ENDS_CLAUSE = re.compile(rf"{CLAUSE_END}| ?(?:/|or )")
_INTRODUCED = re.compile(
    r"""(?:^|\n|[.:=>/-] ?|\b(?:is|be|or|so|say|therefore,?) (?:an? )?)["'(\[]?\Z""", re.I
)
_FIELD = any_case(
    rf"""^([\w ]{{1,30}}?) ?[:=] ?["']?({"|".join(map(re.escape, TRUTHS))})["']?[.,\] ]*$"""
)
_UNDECIDED = any_case(
    r"(?<=: )(?:unsure|unclear|uncertain|unknown|undecided|inconclusive|n/a|neither|null)\b"
)
_IN_WORDS = any_case(
    r"(?:^|(?<=[.,] ))(?:the (?:two )?texts?|both texts|it|they) (does not |doesn't |do not )?"
    r"(?:(?:does )?states? the same facts(?: as the reference)?|"
    r"(?:pass(?:es)?|(fails))(?: the (?:check|test))?)"
    rf"{CLAUSE_END}{UNQUALIFIED}"
)


def read_verdict(
    reply: str,
    *,
    cut_off: bool = False,
    words: tuple[str, str] = (PASS, FAIL),
    reference: str = "",
    text: str = "",
) -> Reading:
    """PASS if the reply's verdict is the first of `words`, and FAIL if it is the second.

    What it copies from `reference` or `text` is not its verdict.
    """
    word_pattern(*words)  # refuses two words that cannot be told apart
    whole = addressed_text(reply, reference, text)
    for word, verdict in zip(words, (PASS, FAIL), strict=True):
        if whole and is_bare(reply, word):
            return Reading(verdict, "gives it on its own")
    said = prose(whole)
    own = without_echoes(said, reference, text)
    reading = _read(own, words, cut_off=cut_off)
    # Blanking must not make a PASS, as it would by hiding a "not".
    if reading.answer == PASS and own != said:
        return _read(said, words, cut_off=cut_off)
    return reading


def _read(said: str, words: tuple[str, str], *, cut_off: bool) -> Reading:
    marked = _FIELD.sub(lambda field: _mark_field(field, words), said)
    marked = _UNDECIDED.sub(mark(Form.WORD, NOBODY), word_pattern(*words).sub(_mark_word, marked))
    if are_usual(words):
        marked = mark_yes_or_no(marked, "P", "F")
        marked = _IN_WORDS.sub(lambda said: mark(Form.QUOTED, "PF"[any(said.groups())]), marked)
    reading = settle(without_quotations(marked), cut_off=cut_off, passing="P")
    return replace(reading, answer=_VERDICTS.get(reading.answer or ""))


def _mark_word(found: re.Match[str]) -> str:
    """In capitals the word is a verdict. Otherwise it must stand where a verdict would."""
    text, start = found.string, found.start()
    placed = _INTRODUCED.search(text, max(0, start - 16), start)
    if text[start - 2 : start - 1] == "‹":
        return found[0]  # a mark already, where an answer word is P or F
    if found[0].isupper() or (placed and _ENDS_CLAUSE.match(text, found.end())):
        return mark(Form.WORD, "P" if found[PASS] else "F")
    return found[0]


def _mark_field(field: re.Match[str], words: tuple[str, str]) -> str:
    key, value = field.groups()
    if verdict := field_verdict(key, value, words):
        return f"Verdict: {mark(Form.WORD, verdict[0])}"
    is_word = word_pattern(*words).fullmatch(key)
    return f"Verdict: {mark(Form.WORD, NOBODY)}" if is_word else field[0]
