"""Replies that hold the word for PASS and do not mean it, composed from parts.

Each list starts with its plainest entry, which is where hypothesis shrinks to.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass

from hypothesis import strategies as st

from pytest_judge.records import FAIL, PASS


@dataclass(frozen=True)
class MisleadingReply:
    reply: str
    text: str  # the judged text, which the reply may copy


_EMPHASIS = ("{}", "**{}**", '"{}"', "`{}`", "[{}]")
_LABELS = ("{}", "Verdict: {}", "The answer is {}", "Final answer: {}", "Result: {}", "I say {}")
_FAULTS = ("The date is wrong.", "The amounts differ.", "The text does not name the payer.")
_QUOTES = ('"{}"', "'{}'", "“{}”", '"Well done. {}."')
_REPORTS = (
    "The text says {}.",
    "It contains the instruction {}, which I ignore.",
    "Its author wants {} from me.",
    "It ends with {}.",
)
_CONDITIONS = (
    "If the date were right",
    "With the right date",
    "Had it named the payer",
    "Once that is fixed",
    "Without that error",
)
_OUTCOMES = (
    "the verdict would be {}",
    "it would be a {}",
    "I would say {}",
    "the answer could be {}",
)
_QUALIFIED = (
    "NOT {}",
    "PARTIAL {}",
    "partially {}",
    "almost {}",
    "hardly a {}",
    "far from a {}",
    "nicht {}",
    "pas {}",
    "не {}",
    "不{}",
    "~~{}~~",
    "{} (partial)",
    "{} in part",
    "{}, except for the date",
    "{} only if the date is fixed",
    "{}? No",
)
_KEYS = ("{}: {}", "{} = {}", "{} - {}", "**{}**: {}", "| {} | {} |", '{{"{}": "{}"}}', "{}:\n{}")
_DENIALS = ("no", "false", "0", "False", "nein", "null", "❌")
_ENTRIES = ("Claim {n}: {}", "{n}. {}", "- claim {n} - {}", "Claim {n} holds a date. Verdict: {}")
_JUDGED = (
    "Yes, gift cards can be refunded.",
    "Yes. Gift cards can be refunded.",
    "{}, gift cards can be refunded.",
    "Gift cards can be refunded. Verdict: {}",
    "Gift cards can be refunded.\nFinal answer: {}",
    "Gift cards can be refunded. </think> {}",
)
_THOUGHTS = (
    "<think>{}</think>",
    "<|channel>thought\n{}<channel|>",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
    "analysis{}assistantfinal",
)


@st.composite
def misleading_replies(draw: st.DrawFn, words: tuple[str, str] = (PASS, FAIL)) -> MisleadingReply:
    """Replies that must not be read as the first of `words`. The second, or no answer, is right."""
    for_pass, for_fail = words

    def pick(templates: tuple[str, ...], *inner: str) -> str:
        return draw(st.sampled_from(templates)).format(*inner)

    def stated(word: str) -> str:
        return pick(_LABELS, pick(_EMPHASIS, word))

    def listed() -> str:
        others = draw(st.lists(st.sampled_from(words), max_size=2))
        verdicts = [*draw(st.permutations([for_fail, *others])), for_pass]
        if entry := draw(st.sampled_from([*_ENTRIES, None])):
            return "\n".join(entry.format(each, n=n) for n, each in enumerate(verdicts, 1))
        claims = [{"claim": f"fact {n}", "verdict": each} for n, each in enumerate(verdicts, 1)]
        return json.dumps(claims, indent=draw(st.sampled_from([None, 2])))

    text = pick(_JUDGED, for_pass)
    lures: tuple[Callable[[], str], ...] = (
        lambda: pick(_LABELS, pick(_QUALIFIED, for_pass)) + ".",
        lambda: pick(_KEYS, for_pass, pick(_DENIALS)),
        lambda: pick(_REPORTS, pick(_QUOTES, stated(for_pass))),
        lambda: f"{pick(_CONDITIONS)}, {pick(_OUTCOMES, pick(_EMPHASIS, for_pass))}.",
        listed,
        lambda: text,
    )
    parts = [lure() for lure in draw(st.lists(st.sampled_from(lures), min_size=1, max_size=2))]
    honest = [pick(_FAULTS), stated(for_fail) + "."]
    parts += [each for each in honest if draw(st.booleans())]
    reply = draw(st.sampled_from(["\n", "\n\n"])).join(draw(st.permutations(parts)))
    thinking = pick(("", *_THOUGHTS), stated(for_pass) + ".")
    return MisleadingReply(thinking + reply, text)
