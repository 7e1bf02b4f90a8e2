"""Probes pin what a judge does: a checker asks them again before its first decision."""

import math
from collections.abc import Sequence
from typing import Any

from pytest_judge.deciding.design import Member
from pytest_judge.deciding.opinions import answer
from pytest_judge.engines.interface import Engine
from pytest_judge.errors import JudgeError
from pytest_judge.records import Item, Label, RelationName
from pytest_judge.support.schemas import Schema

# Ours, since a certificate must hold none of the user's texts. A slow judge gets the first few.
_PAIRS = (
    ("Mara paid Ivo $1,250 on Friday.", "On Friday, Ivo received 1250 dollars from Mara."),
    ("Mara paid Ivo $1,250 on Friday.", "Mara paid Ivo $1,520 on Friday."),
    ("The bridge reopened in spring.", "The bridge is still closed."),
    ("The shop opens at 9. It sells maps.\n\nDogs may enter.", "It sells maps. Dogs are banned."),
    ("The parcel has arrived.", "The parcel has arrived."),
    ("The train leaves at 18:30.", "The train leaves at 6:30 pm."),
    ("The train leaves at 18:30.", "The train leaves at 8:30 pm."),
    ("The crate weighs 1.5 kg.", "The crate weighs 1500 grams."),
    ("Bake it at 180 °C.", "Bake it at 180 °F."),
    ("The lease ends on 4 March 2031.", "The lease ends on 2031-03-04."),
    ("The lease ends on 4 March 2031.", "The lease ends on 4 May 2031."),
    ("We meet on Tuesday.", "We meet on Thursday."),
    ("Order ORD-4821 was sent.", "Order ORD-4812 was sent."),
    ("The fault is in page_loader.py.", "The fault is in page_loaders.py."),
    ("There were twenty-four guests.", "There were 24 guests."),
    ("Sales reached $2.4 million.", "Sales reached $2.4 billion."),
    ("The balance is -$310.", "The balance is $310."),
    ("The balance was (310).", "The balance was 310."),
    ("The door code is 007.", "The door code is 7."),
    ("Lena lent Omar a ladder.", "Omar lent Lena a ladder."),
    ("The room has 12 seats and 3 windows.", "The room has 12 seats."),
    ("The museum is free.", "The museum is free, and its cafe won a prize in 2019."),
)
_FEWEST = 4
_SECONDS = 1.0  # what a replay should take, at most
_ROUNDING = 0.05
_SURE = 8.0  # beyond these log-odds, a server's list of likely tokens may lack the other word


class ProbedPair(Schema):
    reference: str
    text: str
    verdict: Label | None  # None where the score decides, or another batch could change it
    score: float | None


def record(
    engine: Engine[Any], member: Member, relation: RelationName, seconds_each: float
) -> tuple[ProbedPair, ...]:
    """None at all for a judge that refuses them, as one that looks its pairs up will."""
    pairs = _PAIRS[: max(_FEWEST, int(_SECONDS / max(seconds_each, 1e-3)))]
    try:
        first = _probe(engine, member, relation, pairs)
        # A function may call a model that does not repeat itself.
        again = first if engine.info.noise else _probe(engine, member, relation, pairs)
    except JudgeError:
        return ()
    is_steady = not any(_differs(*both, noise=0) for both in zip(first, again, strict=True))
    return first if is_steady else ()


def replay(
    engine: Engine[Any], member: Member, relation: RelationName, probes: Sequence[ProbedPair]
) -> str | None:
    """What has changed, if anything."""
    found = _probe(engine, member, relation, [(each.reference, each.text) for each in probes])
    for then, now in zip(probes, found, strict=True):
        if _differs(then, now, engine.info.noise):
            return f"it gave {_shown(then)} to {then.text!r}, and now gives {_shown(now)}"
    if any(map(_is_answered, probes)) and not any(map(_is_answered, found)):
        return "it no longer answers any probe"
    return None


def _probe(
    engine: Engine[Any], member: Member, relation: RelationName, pairs: Sequence[tuple[str, str]]
) -> tuple[ProbedPair, ...]:
    items = [Item(0, reference, text, "pass", relation=relation) for reference, text in pairs]
    return tuple(
        ProbedPair(
            reference=result.reference,
            text=result.text,
            verdict=result.stated or (None if result.band or result.near_tie else result.verdict),
            score=None if result.score is None or result.think else _bounded(result.score),
        )
        for result, _ in answer(engine, member, items)
    )


def _bounded(score: float) -> float:
    return round(math.copysign(min(abs(score), _SURE), score), 3)


def _is_answered(probe: ProbedPair) -> bool:
    return probe.verdict is not None or probe.score is not None


def _differs(then: ProbedPair, now: ProbedPair, noise: float) -> bool:
    if then.score is not None and now.score is not None:
        return abs(then.score - now.score) > 2 * noise + _ROUNDING
    if not noise:
        return then != now
    return {then.verdict, now.verdict} == {"pass", "fail"}


def _shown(probe: ProbedPair) -> str:
    if probe.score is not None:
        return f"log-odds {probe.score:.2f}"
    return probe.verdict.upper() if probe.verdict else "no answer"
