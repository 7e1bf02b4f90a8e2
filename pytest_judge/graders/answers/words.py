"""The two answer words, and what a field such as `"pass": 0` says in terms of them."""

import functools
import re

from pytest_judge.errors import JudgeError
from pytest_judge.graders.answers.markup import prose
from pytest_judge.graders.cleaning import plain_characters
from pytest_judge.records import FAIL, PASS

TRUTHS = frozendict(
    dict.fromkeys(("true", "yes", "1", "1.0"), True)
    | dict.fromkeys(("false", "no", "0", "0.0"), False)
)
_VERDICT_KEY = r"(?:(?:final|overall) )?(?:verdict|answer|decision|judge?ment)"
# These may hold a scale or a class's number, on which 1 is no PASS.
_SCALE_KEY = r"(?:(?:final|overall) )?(?:result|score|grade|rating|label|status)|overall"
_AGREEMENT_KEY = r"passes|correct|match(?:es)?|same"


def are_usual(words: tuple[str, str]) -> bool:
    """Other words may answer a question whose "yes" means FAIL."""
    return tuple(word.upper() for word in words) == (PASS, FAIL)


@functools.lru_cache(maxsize=64)
def word_pattern(for_pass: str, for_fail: str) -> re.Pattern[str]:
    """Either word, in any case. The `lastgroup` of a match is its verdict."""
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
    named = sorted(zip((PASS, FAIL), spellings, strict=True), key=lambda each: -len(each[1]))
    either = "|".join(f"(?P<{verdict}>{spelling})" for verdict, spelling in named)
    return re.compile(rf"(?<![a-z\d_])(?:{either})(?:ed)?(?![a-z\d_]|-[a-z]|\.[a-z]{{2}}\b)", re.I)


def field_verdict(key: str, value: str, words: tuple[str, str]) -> str | None:
    """The verdict that a key and its value give together, if they give one."""
    pattern = word_pattern(*words)
    key = re.sub(r"^is ?", "", key.lower().replace("_", " ").strip())
    is_scale = re.fullmatch(_SCALE_KEY, key)
    is_verdict = is_scale or re.fullmatch(_VERDICT_KEY, key)
    if is_verdict and (word := pattern.fullmatch(value)):
        return word.lastgroup
    truth = TRUTHS.get(value.lower())
    if truth is None or (is_scale and value[0].isdigit()):
        return None
    if word := pattern.fullmatch(key):
        asked = str(word.lastgroup)
    elif are_usual(words) and (is_verdict or re.fullmatch(_AGREEMENT_KEY, key)):
        asked = PASS
    else:
        return None
    if truth or asked == PASS:
        return asked if truth else FAIL
    return PASS if value.lower() == "false" else None  # "FAIL: no" may be one answer said twice
