"""Asks each way of asking about the calibration items, for as long as it might be chosen."""

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pytest_judge.analysis.statistics import auc
from pytest_judge.certification.design import Member, score, vote
from pytest_judge.certification.promise import LABELS, Tally, is_broken
from pytest_judge.certification.selection import (
    ENOUGH_POWER,
    Calibrated,
    Candidate,
    Outlook,
    choose,
)
from pytest_judge.certification.sequential import ROUND, SCREENING, Tallies, is_guessing, pooled
from pytest_judge.questions.framings import complete_prompt
from pytest_judge.questions.tasks import Task
from pytest_judge.records import FAIL, PASS, UNSURE, Item, Result
from pytest_judge.running.judge import Judge
from pytest_judge.running.progress import Progress, Say

# No band can keep a promise with scores that part right from wrong texts less well than this.
LEAST_AUC = 0.75
# Even a panel has no use for a voter that errs more often than this.
USELESS = 0.3

CERTIFIABLE = ("scored", "verdict", "contrast")
_AS_SCORE = {PASS: math.inf, FAIL: -math.inf, UNSURE: math.nan}

AskAll = Callable[[Member, Sequence[Item]], list[Result]]


@dataclass(frozen=True)
class Tried:
    """What calibration showed of one member."""

    name: str
    questions: int
    seconds: float
    auc: float | None
    right_texts: Tally
    wrong_texts: Tally
    dropped: str | None


def ways_to_ask(
    judge: Judge, task: Task, think: Sequence[bool], max_tokens: int, first: Item
) -> Iterator[Member]:
    """Each of the task's framings that needs no known answer, the cheapest first."""

    def member(framing: str, thinking: bool = False) -> Member:
        return Member.model_validate(
            {
                "model": judge.name,
                "framing": framing,
                "think": thinking,
                "prompt": complete_prompt(framing, task.prompt),
                "max_tokens": max_tokens,
                "grader": task.grader if framing == "verdict" else None,
            }
        )

    if not judge.info.chats:
        has_score = judge.takes(member("scored").question(first))
        yield member("scored" if has_score else "verdict")
        return
    if "scored" in task.framings and not any(judge.thinking_modes((False,))):
        yield member("scored")
    for thinking in judge.thinking_modes(think):
        written = (name for name in ("verdict", "contrast") if name in task.framings)
        yield from (member(name, thinking) for name in written)


def calibrate(
    members: Sequence[Member], items: Sequence[Item], outlook: Outlook, ask: AskAll, say: Say
) -> tuple[Candidate | None, list[Tried]]:
    best: Candidate | None = None
    kept: list[Calibrated] = []
    tried: list[Tried] = []
    if len(members) == 1 and members[0].framing != "scored":
        # With nothing to fit and nothing to choose, more calibration would only delay the test.
        items = items[:SCREENING]
    # One model makes the same mistakes however it is asked, so only several can outvote theirs.
    may_vote = len({member.model for member in members}) > 1
    for member in members:
        progress = Progress(say)
        results: list[Result] = []
        dropped = None
        while len(results) < len(items) and not dropped:
            results += ask(member, items[len(results) : len(results) + ROUND])
            dropped = _reason_to_drop(member, results, best, outlook.tolerance, may_vote)
            status = f"calibrating {member.name}: {len(results)} of {len(items)} items"
            progress.update(status, len(results), 0 if dropped else len(items) - len(results))
        right, wrong = _tallies(results)
        seconds = _seconds(results)
        tried.append(
            Tried(member.name, len(results), seconds, _auc(results), right, wrong, dropped)
        )
        if not dropped:
            kept.append(Calibrated(member, np.array([_score(each) for each in results]), seconds))
            best = choose(kept, outlook)
    return best, tried


def _reason_to_drop(
    member: Member,
    results: Sequence[Result],
    best: Candidate | None,
    tolerance: float,
    may_vote: bool,
) -> str | None:
    if best and best.power >= ENOUGH_POWER and _seconds(results) >= best.seconds:
        return "a cheaper one is good enough"
    if member.framing != "scored":
        is_poor = _is_poor(dict(zip(LABELS, _tallies(results), strict=True)), tolerance, may_vote)
        return "too many wrong or unreadable answers" if is_poor else None
    area = _auc(results)
    if len(results) < SCREENING:
        return None
    if area is None or 2 * sum(score(each) is None for each in results) > len(results):
        return "it gives no odds for the answer words"
    # About one and a half standard errors, so that a weak start is not held against it.
    if area + 1.65 / math.sqrt(3 * len(results)) < LEAST_AUC:
        return "its odds hardly part right from wrong"
    return None


def _is_poor(tallies: Tallies, tolerance: float, may_vote: bool) -> bool:
    fewest_errors = min(tally.errors for tally in tallies.values())
    fewest_right = min(tally.decided - tally.errors for tally in tallies.values())
    if may_vote and fewest_right and not fewest_errors:
        return False  # one of its two answers has always been right, which a cascade can use
    most_errors = max(USELESS, tolerance) if may_vote else tolerance
    return is_guessing(tallies, tolerance) or is_broken(pooled(tallies), most_errors)


def _score(result: Result) -> float:
    if result.framing != "scored" or result.stated:
        return _AS_SCORE[vote(result)]
    odds = score(result)
    return math.nan if odds is None else odds


def _tallies(results: Sequence[Result]) -> tuple[Tally, ...]:
    return tuple(
        Tally().plus((vote(each) for each in results if each.label == label), label)
        for label in LABELS
    )


def _auc(results: Sequence[Result]) -> float | None:
    right, wrong = (
        [odds for each in results if each.label == label and (odds := score(each)) is not None]
        for label in LABELS
    )
    return auc(right, wrong) if right and wrong else None


def _seconds(results: Sequence[Result]) -> float:
    """The first round also pays for the worked examples, which later checks get for nothing."""
    return statistics.fmean(each.seconds for each in results[ROUND:] or results)
