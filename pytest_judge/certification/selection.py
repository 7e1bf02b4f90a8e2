"""Chooses the one candidate to test. Nothing here is evidence: it only decides what is tried."""

import bisect
import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from pytest_judge.certification.design import Member, Stage
from pytest_judge.certification.promise import LABELS, MOST_UNSURE, is_under
from pytest_judge.records import TOKEN_NOISE, Label

ENOUGH_POWER = 0.9
THRESHOLDS = 48  # tried for each end of a band
LARGEST_PANEL = 5
PANEL_POOL = 8  # the strongest members, from which panels are made

Floats = NDArray[np.float64]
Votes = NDArray[np.int8]  # 1 for PASS, -1 for FAIL, 0 for UNSURE; the last axis is the items


@dataclass(frozen=True)
class Calibrated:
    member: Member
    scores: Floats  # log-odds; infinite for a plain verdict; NaN for no answer
    seconds: float


@dataclass(frozen=True)
class Candidate:
    stages: tuple[Stage, ...]
    votes: Votes
    seconds: float
    power: float  # its chance of passing the test, judged by the calibration items


@dataclass(frozen=True)
class Outlook:
    """The test that lies ahead."""

    truth: Votes
    texts: Mapping[Label, int]
    tolerance: float

    def power(self, votes: Votes) -> Floats:
        power = np.ones(votes.shape[:-1])
        for label, sign in zip(LABELS, (1, -1), strict=True):
            own = votes[..., self.truth[: votes.shape[-1]] == sign]
            total = own.shape[-1]
            unsure, errors = (own == 0).sum(-1), (own == -sign).sum(-1)
            texts = self.texts[label]
            decided = texts * (total - unsure + 1) // (total + 1)
            provable = np.vectorize(_provable_rate, otypes=[float])(decided, self.tolerance)
            # The chance that each true rate is one that the test can prove, from a flat prior.
            power *= betainc(errors + 1, total - unsure - errors + 1, provable)
            power *= betainc(unsure + 1, total - unsure + 1, _provable_rate(texts, MOST_UNSURE))
        return power


def choose(members: Sequence[Calibrated], outlook: Outlook) -> Candidate:
    """The cheapest candidate with power enough, or else the one with the most."""
    nothing = Candidate((), np.zeros(members[0].scores.size, np.int8), 0, 0)
    dearest_first = sorted(members, key=lambda member: -member.seconds)
    alone = [_fit(nothing, member, nothing, outlook) for member in dearest_first]
    candidates = [*alone, *_panels(alone, outlook)]
    tails: list[Candidate] = []
    for place, (member, single) in enumerate(zip(dearest_first, alone, strict=True)):
        cascades = [_fit(nothing, member, tail, outlook) for tail in tails]
        cascades += [
            _fit(head, dearer, nothing, outlook)
            for head in _one_sided(single)
            for dearer in dearest_first[:place]
        ]
        candidates += cascades
        tails += [single, *([_best(cascades)] if cascades else [])]
    return _best(candidates)


def _best(candidates: Sequence[Candidate]) -> Candidate:
    floor = _power_floor(max(each.power for each in candidates))
    able = (each for each in candidates if each.power >= floor)
    return min(able, key=lambda each: (each.seconds, len(each.stages), -each.power))


def _power_floor(most: float) -> float:
    return min(ENOUGH_POWER, 0.95 * most)


def _fit(before: Candidate, member: Calibrated, after: Candidate, outlook: Outlook) -> Candidate:
    """Put a member between two cascades, with the narrowest band that lets the whole pass."""
    bands = _bands(member.scores)
    own = (member.scores > bands[:, 1:]).astype(np.int8) - (member.scores < bands[:, :1])
    so_far = np.where(before.votes == 0, own, before.votes)
    votes = np.where(so_far == 0, after.votes, so_far)
    power = outlook.power(votes)
    passed_on = (so_far == 0).mean(-1)
    best = np.lexsort((-power, passed_on, power < _power_floor(power.max())))[0]

    band = tuple(bands[best].tolist()) if member.member.framing == "scored" else None
    stage = Stage(members=(member.member.model_copy(update={"band": band}),))
    own_seconds = (before.votes == 0).mean() * member.seconds
    return Candidate(
        (*before.stages, stage, *after.stages),
        votes[best],
        float(before.seconds + own_seconds + passed_on[best] * after.seconds),
        float(power[best]),
    )


def _one_sided(single: Candidate) -> Iterator[Candidate]:
    """A judge that misses much may still be right whenever it says FAIL, or the other way round."""
    for ignored, votes in (
        ("to_pass", np.minimum(single.votes, 0)),
        ("to_fail", np.maximum(single.votes, 0)),
    ):
        stage = single.stages[0].model_copy(update={ignored: None})
        yield replace(single, stages=(stage,), votes=votes)


def _bands(scores: Floats) -> Floats:
    """Pairs of thresholds that lie between the scores seen, and are no closer than the noise."""
    seen = np.unique(scores[np.isfinite(scores)])
    if not seen.size:
        return np.zeros((1, 2))
    edges = np.concatenate([seen[:1] - 1, (seen[:-1] + seen[1:]) / 2, seen[-1:] + 1])
    edges = np.unique(np.quantile(edges, np.linspace(0, 1, THRESHOLDS), method="nearest"))
    low, high = (edges[index] for index in np.triu_indices(edges.size))
    lacking = np.maximum(TOKEN_NOISE - (high - low), 0) / 2
    bands: Floats = np.stack([np.floor(1e3 * (low - lacking)), np.ceil(1e3 * (high + lacking))], 1)
    return bands / 1e3


def _panels(alone: Sequence[Candidate], outlook: Outlook) -> Iterator[Candidate]:
    pool = sorted(alone, key=lambda each: -each.power)[:PANEL_POOL]
    for size in range(2, LARGEST_PANEL + 1):
        # Every k of n, and the majorities that leave a split vote UNSURE.
        rules = {(k, size - k + 1) for k in range(1, size + 1)}
        rules |= {(k, k) for k in range(size // 2 + 1, size + 1)}
        for panel in itertools.combinations(pool, size):
            members = tuple(each.stages[0].members[0] for each in panel)
            cast = np.stack([each.votes for each in panel])
            for to_pass, to_fail in sorted(rules):
                passes, fails = (cast > 0).sum(0) >= to_pass, (cast < 0).sum(0) >= to_fail
                votes = passes.astype(np.int8) - fails
                stage = Stage(members=members, to_pass=to_pass, to_fail=to_fail)
                seconds = sum(each.seconds for each in panel)
                yield Candidate((stage,), votes, seconds, float(outlook.power(votes)))


@functools.cache
def _provable_rate(texts: int, limit: float) -> float:
    """The highest rate at which this many texts prove the limit."""
    counts = bisect.bisect(range(texts + 1), False, key=lambda n: not is_under(n, texts, limit))
    return max(counts - 0.5, 0) / max(texts, 1)
