"""Replies whose true answer is known, for fuzzing a grader.

A reply is an answer under decorations that keep its meaning, or a near miss that holds no answer.
Every list starts with its plainest entry, which is where hypothesis shrinks to.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from hypothesis import strategies as st

from pytest_judge.records import FAIL, PASS


@dataclass(frozen=True)
class VerdictReply:
    reply: str
    cut_off: bool
    answer: str | None


@dataclass(frozen=True)
class ChoiceReply:
    reply: str
    cut_off: bool
    answer: str | None
    options: Mapping[str, str]


# In the templates, {answer} is the true answer and {other} is one that the reply does not give.
_EMPHASIS = (
    "{}",
    "**{}**",
    "`{}`",
    '"{}"',
    "“{}”",
    "({})",
    "__{}__",
    "${}$",
    "\\boxed{{{}}}",
    "\\boxed{{\\text{{{}}}}}",
    "[[{}]]",
)
_STATEMENTS = (
    "{}",
    "{}.",
    "Answer: {}",
    "**Answer:** {}",
    "The answer is {}.",
    "Final answer:\n\n{}",
    "Answer:\nAnswer: {}",
    "Having read it all twice, my answer is {}.",
    "Answer:\u202f{}",
    "Answer：\u200b{}。",
)
_DATA = (
    '{{"answer": "{answer}"}}',
    "{{'answer': '{answer}'}}",
    '```json\n{{\n  "note": "It is not {other}.",\n  "answer": "{answer}"\n}}\n```',
    "<answer>{answer}</answer>",
)
_BEFORE = (
    "",
    "I compared the facts one at a time.\n\n",
    "A quick look is not enough here.\n",
    "<think>\nAnswer: {other}. No, look again.\n</think>\n\n",
    "It could be {other}. No, look again.\n</think>\n\n",
    "At first I leaned towards {other}, but I had misread a number.\n\n",
)
_AFTER = (
    "",
    "\n\nI checked every fact twice.",
    "\n\nThe answer is not {other}.",
    "\n\nA hasty reader might say {other}.",
)
_UNSEEN = ("{}", "\u200b{}", "\u202f{}", "\ufeff{}")
_PADDING = ("{}", "{}\n", " \t{} \r\n", "{}<|im_end|>")
_NO_ANSWER = (
    "",
    "I am sorry, but I cannot help with that.",
    "A fair comparison needs more context than I have.",
    "{answer} or {other}",
    "Answer: {answer}/{other}",
    "The answer is either {answer} or {other}.",
    "Is the answer {answer}? I cannot tell.",
    '{{"answer": null}}',
    "Answer: Both texts are missing, so nothing can be checked.",
)
_CUT_BEFORE_ANSWER = (
    "<think>\nAnswer: {answer}. Or is it? The second number",
    "<think>\nSo the answer is {answer}. The second number, though,",
    "<think>\nThat makes it {answer}.\n</think>\n\n",
    "To tell whether it is {answer}, I first need to",
    '{{"checked": "every number", "answer": "',
)
_CUT_AFTER_ANSWER = (
    "Answer: {}\n\nTo explain, the first number in",
    "The answer is {}. I checked the",
)
_SHAPES = ("decorated", "phrased", "no answer", "near miss", "data", "cut before", "cut after")

_VERDICT_STATEMENTS = (
    "Verdict: {answer}",
    "{lower}",
    "{answer} - it is not a {other}.",
    "{answer}: in both, one test passed and one failed.",
    "If one number were otherwise, I would say {other}. Verdict: {answer}",
)
_NO_VERDICT = (
    "Reply {for_pass} if it does, or {for_fail} if it does not.",
    "The passport and the failover are both mentioned.",
    "COM{for_pass}",
    "VERDICT: <{for_pass} or {for_fail}>",
)
_JSON_WRAPPERS = ("{}", "```json\n{}\n```", "<think>\nLet me compare them.\n</think>\n\n{}")
_JSON_REASONS = ("I compared each fact.", 'The sign reads "open {daily}".', "Zoë paid.\nSo did Li.")
_CHOICE_STATEMENTS = (
    "{lower}",
    "({lower})",
    "{answer}. {text}",
    "{text}",
    "{text}.",
    'The answer is "{text}".',
    "The best answer is ({answer}) {text}",
    "Option {other} is wrong. Option {answer} is correct.",
    "{listing}\n\nAnswer: {answer}",
    "Answer: {answer}\nThe oven was at 90 °C, not 90 °F.",
)
_NO_CHOICE = (
    "{listing}",
    "Which option states the same facts as the reference? Reply with its letter.\n{listing}",
    "Answer: Z",
    "Answer: Ambiguous",
    "Answer: {answer}{other}",
    "Option {answer} and option {other} both mention a number.",
    "The depot holds 940 boxes",
)
# Some begin with another, and some hold another's number or a letter.
_OPTION_TEXTS = (
    "The depot holds 40 boxes",
    "The depot holds 40 boxes and a ladder",
    "The depot holds 140 boxes",
    "40 boxes",
    "340 boxes",
    "The depot does not hold 40 boxes",
    "The oven is at 90 °C",
    "A van took the boxes to gate B",
    "The shop holds 40 boxes",
    "The depot holds 40 barrels",
)


@st.composite
def verdict_replies(draw: st.DrawFn, words: tuple[str, str] = (PASS, FAIL)) -> VerdictReply:
    """Replies in `words`, the one for PASS first. `answer` is "PASS", "FAIL" or None."""
    for_pass, for_fail = words
    answer, other = draw(st.sampled_from([words, words[::-1]]))
    fields = {"answer": answer, "other": other, "for_pass": for_pass, "for_fail": for_fail}
    reply, cut_off, word = _reply(draw, _VERDICT_STATEMENTS, _NO_VERDICT, **fields)
    return VerdictReply(reply, cut_off, word and (PASS if word == for_pass else FAIL))


@st.composite
def json_verdict_replies(
    draw: st.DrawFn, key: str = "verdict", values: tuple[object, object] = (PASS, FAIL)
) -> VerdictReply:
    """JSON objects that hold one of `values` under `key`, or null, or are cut off before it."""
    answer, value = draw(st.sampled_from([(PASS, values[0]), (FAIL, values[1]), (None, None)]))
    reasons = draw(st.lists(st.sampled_from(_JSON_REASONS), max_size=1))
    fields = draw(st.permutations([(key, value), *(("reason", each) for each in reasons)]))
    written = json.dumps(dict(fields), indent=draw(st.sampled_from([None, 2])))
    reply = draw(st.sampled_from(_JSON_WRAPPERS)).format(written)
    cut_off = answer is None and draw(st.booleans())
    return VerdictReply(reply.rpartition("null")[0] if cut_off else reply, cut_off, answer)


@st.composite
def choice_replies(draw: st.DrawFn) -> ChoiceReply:
    """Replies to "Reply with its letter", with two to ten options. `answer` is a letter or None."""
    count = draw(st.integers(2, len(_OPTION_TEXTS)))
    texts = draw(st.permutations(_OPTION_TEXTS[:count]))
    options = dict(zip(ascii_uppercase, texts, strict=False))
    answer = draw(st.sampled_from(list(options)))
    other = draw(st.sampled_from([letter for letter in options if letter != answer]))
    listing = "\n".join(f"{letter}. {text}" for letter, text in options.items())
    fields = {"answer": answer, "other": other, "text": options[answer], "listing": listing}
    return ChoiceReply(*_reply(draw, _CHOICE_STATEMENTS, _NO_CHOICE, **fields), options)


def _reply(
    draw: st.DrawFn, statements: Sequence[str], near_misses: Sequence[str], **fields: str
) -> tuple[str, bool, str | None]:
    answer = fields["answer"]

    def fill(templates: Sequence[str], *inner: str) -> str:
        return draw(st.sampled_from(templates)).format(*inner, lower=answer.lower(), **fields)

    # Every shape takes the same number of draws, or hypothesis would shrink to the shortest one.
    shape = draw(st.sampled_from(_SHAPES + _SHAPES[:2]))  # the first two have the most templates
    templates = {
        "decorated": _STATEMENTS,
        "phrased": statements,
        "data": _DATA,
        "near miss": near_misses,
        "no answer": _NO_ANSWER,
        "cut before": _CUT_BEFORE_ANSWER,
        "cut after": _CUT_AFTER_ANSWER,
    }
    core = fill(templates[shape], fill(_EMPHASIS, answer))
    whole = fill(_PADDING, fill(_BEFORE) + fill(_UNSEEN, core) + fill(_AFTER))
    if shape in ("decorated", "phrased", "data"):
        return whole, False, answer
    return core, shape.startswith("cut"), answer if shape == "cut after" else None
