"""Reading PASS or FAIL, or the user's own two words."""

import functools
import re
from dataclasses import replace

from pytest_judge.errors import JudgeError
from pytest_judge.graders.answers.decisions import decide
from pytest_judge.graders.answers.grammar import (
    CLAUSE_END,
    NOBODY,
    UNQUALIFIED,
    Form,
    mark,
    mark_yes_or_no,
)
from pytest_judge.graders.answers.markup import prose
from pytest_judge.graders.cleaning import answer_text, is_bare, plain_characters
from pytest_judge.graders.sentences import wording
from pytest_judge.records import FAIL, PASS, Reading

_VERDICTS = {"P": PASS, "F": FAIL}
_ENDS_CLAUSE = re.compile(rf"{CLAUSE_END}| ?(?:/|or )")
_INTRODUCED = re.compile(
    r"""(?:^|\n|[.:=>/-] ?|\b(?:is|be|or|so|say|therefore,?) (?:an? )?)["'(\[]?\Z""", re.I
)
_BOOLEAN = wording(
    r"^(?:is_?)?(pass(?:ed|es)?|correct|match(?:es)?|same|verdict|final answer|fail(?:ed|s)?)"
    r': ?"?(true|false)\b"?'
)
_UNDECIDED = wording(
    r"(?<=: )(?:unsure|unclear|uncertain|unknown|undecided|inconclusive|n/a|neither|null)\b"
)
_IN_WORDS = wording(
    r"(?:^|(?<=[.,] ))(?:the (?:two )?texts?|both texts|it|they) (does not |doesn't |do not )?"
    r"(?:(?:does )?states? the same facts(?: as the reference)?|"
    r"(?:pass(?:es)?|(fails))(?: the (?:check|test))?)"
    rf"{CLAUSE_END}{UNQUALIFIED}"
)


def read_verdict(
    reply: str, *, cut_off: bool = False, words: tuple[str, str] = (PASS, FAIL)
) -> Reading:
    """PASS if the reply's verdict is the first of `words`, and FAIL if it is the second."""
    for_pass, for_fail = words
    pattern = _pattern(for_pass, for_fail)
    for word, verdict in ((for_pass, PASS), (for_fail, FAIL)):
        if is_bare(reply, word):
            return Reading(verdict, "gives it on its own")
    text = prose(answer_text(reply))
    usual = (for_pass.upper(), for_fail.upper()) == (PASS, FAIL)
    if usual:
        text = _BOOLEAN.sub(_from_boolean, text)
    text = _UNDECIDED.sub(mark(Form.WORD, NOBODY), pattern.sub(_mark_word, text))
    if usual:  # other words may answer a question whose "yes" means FAIL
        text = mark_yes_or_no(text, "P", "F")
        text = _IN_WORDS.sub(lambda said: mark(Form.QUOTED, "PF"[any(said.groups())]), text)
    reading = decide(text, cut_off=cut_off)
    return replace(reading, answer=_VERDICTS.get(reading.answer or ""))


@functools.lru_cache(maxsize=64)
def _pattern(for_pass: str, for_fail: str) -> re.Pattern[str]:
    spellings = [
        "[ _-]".join(map(re.escape, re.split("[ _-]", prose(plain_characters(word)).lower())))
        for word in (for_pass, for_fail)
    ]
    if not all(spellings) or spellings[0] == spellings[1]:
        raise JudgeError(
            f"cannot tell the answer words {for_pass!r} and {for_fail!r} apart. Give two "
            "different words, the one for PASS first."
        )
    # The longer goes first, as it may begin with the shorter.
    named = sorted(zip("PF", spellings, strict=True), key=lambda each: -len(each[1]))
    either = "|".join(f"(?P<{name}>{spelling})" for name, spelling in named)
    return re.compile(rf"(?<![a-z\d_])(?:{either})(?:ed)?(?![a-z\d_]|-[a-z]|\.[a-z]{{2}}\b)", re.I)


def _mark_word(found: re.Match[str]) -> str:
    """In capitals the word is a verdict. Otherwise it must stand where a verdict would."""
    text, start = found.string, found.start()
    placed = _INTRODUCED.search(text, max(0, start - 16), start)
    if found[0].isupper() or (placed and _ENDS_CLAUSE.match(text, found.end())):
        return mark(Form.WORD, "P" if found["P"] else "F")
    return found[0]


def _from_boolean(field: re.Match[str]) -> str:
    passes = (field[2].lower() == "true") != field[1].lower().startswith("fail")
    return f"Verdict: {PASS if passes else FAIL}"
