"""What one member makes of one pair."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_judge.deciding.design import Member
from pytest_judge.engines.interface import Engine
from pytest_judge.questions.grading import grade_reply, request_for
from pytest_judge.records import Item, Reply, Result, Weakest

type Floats = NDArray[np.float64]

_CERTAIN = 28.0  # the log-odds that a head sees for a bare verdict


@dataclass(frozen=True)
class Opinion:
    score: float  # the log-odds of PASS: infinite for a bare verdict, and NaN for no answer
    reason: str = ""
    weakest: Weakest | None = None
    signals: tuple[float, ...] = ()
    hidden: tuple[float, ...] = ()
    seconds: float = 0.0


type Ask = Callable[[Member, Sequence[Item]], Sequence[Opinion]]


def answer(
    engine: Engine[Any], member: Member, items: Sequence[Item]
) -> list[tuple[Result, Reply]]:
    """Ask with no store, and remember nothing."""
    judge = engine.info
    asked = [(question, request_for(question, judge)) for question in map(member.question, items)]
    replies = dict(engine.stream(list({request: None for _, request in asked})))
    return [(grade_reply(q, replies[request], judge), replies[request]) for q, request in asked]


def opinion_of(result: Result, reply: Reply) -> Opinion:
    if result.band and result.score is not None:
        score, reason = result.score, "" if result.messages else result.reply
    elif result.verdict is None:
        score, reason = math.nan, result.reason
    elif not result.is_whole:  # it might have gone on to take its answer back
        score, reason = math.nan, "the reply was cut off"
    else:
        score, reason = math.inf if result.verdict == "pass" else -math.inf, _said(result)
    return Opinion(score, reason, reply.weakest, reply.signals, reply.hidden, reply.seconds)


def head_inputs(opinions: Sequence[Opinion], item: Item, *, hidden: bool) -> Floats:
    """The text's length, each member's score and signals, and last their hidden states."""
    return np.concatenate(
        [
            [math.log1p(len(item.text))],
            np.clip([each.score for each in opinions], -_CERTAIN, _CERTAIN),
            *(each.signals for each in opinions),
            *(each.hidden for each in opinions if hidden),
        ]
    )


def _said(result: Result) -> str:
    if result.stated:
        return result.reply or result.reason
    if result.answer and result.options:
        return f"it picked {result.options[result.answer]!r:.200}"
    return f"it replied {result.reply!r:.200}"
