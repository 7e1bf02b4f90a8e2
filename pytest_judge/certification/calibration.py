"""Asks each member about the calibration items, for as long as it might be chosen."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pytest_judge.analysis.statistics import auc
from pytest_judge.certification.both_ways import ENOUGH_POWER, BothWays
from pytest_judge.certification.evidence import LABELS
from pytest_judge.certification.heads import FREE_SECONDS, fit_heads
from pytest_judge.certification.promises import Promise
from pytest_judge.certification.selection import Calibrated, Candidate, Outlook, choose
from pytest_judge.certification.trial import ROUND
from pytest_judge.deciding.certificate import Tally
from pytest_judge.deciding.design import Member, Stage
from pytest_judge.deciding.opinions import Ask, Floats, Opinion
from pytest_judge.errors import CrashError, JudgeError
from pytest_judge.records import Item
from pytest_judge.running.progress import Progress, Say
from pytest_judge.voting import VERDICTS, VOTES, Votes, by_band

SCREENING = 3 * ROUND
# Even a panel has no use for a voter that cannot keep this promise.
_USEFUL_VOTER = BothWays(0.7)


@dataclass(frozen=True)
class Entrant:
    member: Member
    noise: float = 0.0
    may_pass: bool = True


@dataclass(frozen=True)
class Tried:
    """What calibration showed of one member or head."""

    name: str
    questions: int
    seconds: float
    auc: float | None
    right_texts: Tally
    wrong_texts: Tally
    dropped: str | None


def calibrate(
    entrants: Sequence[Entrant],
    items: Sequence[Item],
    promise: Promise,
    outlook: Outlook,
    ask: Ask,
    ask_strays: Ask,
    say: Say,
) -> tuple[Candidate | None, list[Tried]]:
    best: Candidate | None = None
    kept: list[Calibrated] = []
    opinions: dict[str, list[Opinion]] = {}
    tried: list[Tried] = []
    errors: list[JudgeError] = []
    # One model makes the same mistakes however it is asked, so only several can outvote theirs.
    may_vote = len({entrant.member.model for entrant in entrants}) > 1
    for entrant in entrants:
        member, dropped, progress = entrant.member, None, Progress(say)
        own = opinions[member.name] = []
        try:
            while len(own) < len(items) and not dropped:
                # Looks come ever less often, so that batches can grow.
                own += ask(member, items[len(own) :][: max(ROUND, len(own) // ROUND // 2 * ROUND)])
                if best and best.merit >= ENOUGH_POWER and _seconds(own) >= best.seconds:
                    dropped = "a cheaper one is good enough"
                else:
                    dropped = _flaw(member, own, outlook.truth, promise, may_vote=may_vote)
                status = f"calibrating {member.name}: {len(own)} of {len(items)} items"
                progress.update(status, len(own), 0 if dropped else len(items) - len(own))
        except CrashError:
            raise
        except JudgeError as error:  # another way of asking may suit it
            errors.append(error)
            dropped = str(error).rstrip(".")
        scores = np.array([each.score for each in own])
        seen = Calibrated(
            Stage(members=(member,)), scores, _seconds(own), entrant.noise, entrant.may_pass
        )
        tried.append(_tried(seen, outlook.truth, dropped))
        if not dropped:
            kept.append(seen)
            best = choose(kept, outlook)
    if len(errors) == len(entrants):
        raise errors[0]

    # On mutations, a head would learn the marks that they leave.
    is_open = kept and items[0].source != "mutated"
    if is_open and (heads := list(fit_heads(kept, opinions, items, ask_strays))):
        tried += (_tried(head, outlook.truth, None) for head in heads)
        best = choose([*kept, *heads], outlook)
    return best, tried


def _flaw(
    member: Member, opinions: Sequence[Opinion], truth: Votes, promise: Promise, *, may_vote: bool
) -> str | None:
    scores = np.array([each.score for each in opinions])
    if not member.by_odds:
        right, wrong = _tallies(scores, truth)
        # If one of its two answers has always been right, a cascade can use that.
        is_one_sided = right.correct and wrong.correct and not (right.errors and wrong.errors)
        can_help = may_vote and (is_one_sided or not _USEFUL_VOTER.is_hopeless(right, wrong))
        is_poor = promise.is_hopeless(right, wrong) and not can_help
        return "too many wrong or unreadable answers" if is_poor else None
    if scores.size < SCREENING:
        return None
    if 2 * np.isnan(scores).sum() > scores.size:
        return "it gives no odds for the answer words"
    if any(each.signals for each in opinions) or (may_vote and _seconds(opinions) < FREE_SECONDS):
        return None  # a head may make more of it
    area = _auc(scores, truth)
    # About one and a half standard errors, so that a weak start is not held against it.
    if area is not None and area + 1.65 / math.sqrt(3 * scores.size) < promise.least_auc:
        return "its odds hardly part right from wrong"
    return None


def _tried(seen: Calibrated, truth: Votes, dropped: str | None) -> Tried:
    area = _auc(seen.scores, truth) if seen.stage.has_threshold else None
    right, wrong = _tallies(seen.scores, truth)
    return Tried(seen.stage.name, seen.scores.size, seen.seconds, area, right, wrong, dropped)


def _tallies(scores: Floats, truth: Votes) -> list[Tally]:
    votes, truth = by_band(scores, 0, 0), truth[: scores.size]
    return [
        Tally.of((VERDICTS[vote] for vote in votes[truth == VOTES[label]].tolist()), label)
        for label in LABELS
    ]


def _auc(scores: Floats, truth: Votes) -> float | None:
    known = np.where(np.isnan(scores), 0, truth[: scores.size])
    return auc(scores[known > 0].tolist(), scores[known < 0].tolist())


def _seconds(opinions: Sequence[Opinion]) -> float:
    """The first round also pays for the worked examples, which later checks get for nothing.

    Rounded, so that a quick function's jitter does not change the choice from run to run.
    """
    return round(
        statistics.fmean([each.seconds for each in opinions[ROUND:] or opinions] or [0]), 3
    )
