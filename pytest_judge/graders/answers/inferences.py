"""The choice of a reply that states none outright, but leaves only one open."""

import re
from collections.abc import Mapping

from pytest_judge.graders.answers.decisions import decide
from pytest_judge.graders.answers.grammar import MARK, NOBODY, Form
from pytest_judge.graders.answers.paraphrases import paraphrased
from pytest_judge.graders.answers.statements import ruled_out
from pytest_judge.graders.sentences import SENTENCE_END, wording
from pytest_judge.records import Reading

# A condition in the past tense ("if it rusted") says what is not so.
_REAL = r"(?![^,.\n]{0,200}\b(?:were|was|had|did|\w+ed,))[^,.\n‹]{1,200}"
_CONDITION = wording(rf"(?:^|(?<=[.,] ))if {_REAL}, (?:then )?|(?<=›),? (?:if|when) {_REAL}")
_TURN = wording(r"\b(?:but|however|otherwise|else|wait|actually|none|neither)\b|\?")


def infer(said: str, marked: str, options: Mapping[str, str]) -> Reading | None:
    """`said` is the reply in plain sentences, and `marked` is the same with its marks."""
    marks = set(re.findall(MARK, marked))
    named = {answer for _, answer in marks}
    if NOBODY in named:
        return None
    if all(form in (Form.QUOTED, Form.LISTED) for form, _ in marks):
        letter, reason = paraphrased(_CONDITION.sub("", said), options), "gives it in its own words"
    elif _TURN.search(marked):
        return None
    elif len(named) == 1:
        letter, reason = _under_condition(marked), "gives it, and no other, under a condition"
    elif len(left := options.keys() - named) == 1 and set(ruled_out(marked)) == named:
        letter, reason = left.pop(), "rules out all the others"
    else:
        return None
    return Reading(letter, reason, format_slip=True) if letter else None


def _under_condition(marked: str) -> str | None:
    """A condition with a sentence after it may be the first step of an argument."""
    last = SENTENCE_END.split(marked)[-1]
    plain, conditions = _CONDITION.subn("", last)
    return decide(plain, cut_off=False).answer if conditions else None
