"""Chooses the one candidate to test. Nothing here is evidence: it only decides what is tried."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pytest_judge.deciding.design import Stage
from pytest_judge.deciding.opinions import Floats
from pytest_judge.voting import Votes, by_band, by_count, in_turn

THRESHOLDS = 48  # tried for each end of a band
LARGEST_PANEL = 5
PANEL_POOL = 8  # the strongest members, from which panels are made


@dataclass(frozen=True)
class Calibrated:
    """A member or a head, with its scores on the calibration items."""

    stage: Stage
    scores: Floats  # as in an `Opinion`
    seconds: float
    noise: float = 0.0
    may_pass: bool = True  # or else only its FAIL may count


@dataclass(frozen=True)
class Candidate:
    stages: tuple[Stage, ...]
    truth: Votes
    votes: Votes
    scores: Floats  # the last stage's; infinite where an earlier one decides
    noise: float = 0.0  # the last stage's
    seconds: float = 0.0
    merit: float = 0.0


@dataclass(frozen=True)
class Outlook:
    """The test that lies ahead, as its promise sees it."""

    truth: Votes
    merit: Callable[[Votes], Floats]
    enough: Callable[[float], float]
    stage_price: float = 0.0


def choose(members: Sequence[Calibrated], outlook: Outlook) -> Candidate | None:
    """The cheapest candidate with merit enough."""
    truth = outlook.truth
    nothing = Candidate((), truth, np.zeros_like(truth), np.full(truth.size, np.nan))
    dearest_first = sorted(members, key=lambda member: (-member.seconds, not member.may_pass))
    alone = [_fit(nothing, member, nothing, outlook) for member in dearest_first]
    trusted = [single for single, m in zip(alone, dearest_first, strict=True) if m.may_pass]
    candidates = [*trusted, *_panels(trusted, outlook)]
    tails: list[Candidate] = []
    for place, (member, single) in enumerate(zip(dearest_first, alone, strict=True)):
        cascades = [
            _fit(first, dearer, nothing, outlook)
            for first in _one_sided(single, may_pass=member.may_pass)
            for other, dearer in enumerate(dearest_first)
            if other != place and dearer.seconds >= member.seconds and dearer.may_pass
        ]
        if member.may_pass:
            cascades += [_fit(nothing, member, tail, outlook) for tail in tails]
            tails.append(single)
        cascades = list(filter(_asks_each_once, cascades))
        candidates += cascades
        tails += [_best(cascades, outlook)] if cascades else []
    return _best(candidates, outlook) if candidates else None


def thresholds(scores: Floats) -> Floats:
    """One between each two scores that were seen, and one beyond each end."""
    seen = np.unique(scores[np.isfinite(scores)])
    return np.concatenate([seen[:1] - 1, (seen[:-1] + seen[1:]) / 2, seen[-1:] + 1])


def _asks_each_once(candidate: Candidate) -> bool:
    names = [member.name for stage in candidate.stages for member in stage.members]
    return len(set(names)) == len(names)


def _best(candidates: Sequence[Candidate], outlook: Outlook) -> Candidate:
    def net(candidate: Candidate) -> float:
        return max(candidate.merit - outlook.stage_price * (len(candidate.stages) - 1), 0)

    def parts(candidate: Candidate) -> int:
        return sum(1 + (stage.head is not None) for stage in candidate.stages)

    floor = outlook.enough(max(map(net, candidates)))
    able = (each for each in candidates if net(each) >= floor)
    return min(able, key=lambda each: (each.seconds, parts(each), -each.merit))


def _fit(before: Candidate, member: Calibrated, after: Candidate, outlook: Outlook) -> Candidate:
    """Put a member between two cascades, with the narrowest band that lets the whole pass."""
    bands = _bands(member.scores, member.noise)
    so_far = in_turn(before.votes, by_band(member.scores, bands[:, :1], bands[:, 1:]))
    votes = in_turn(so_far, after.votes)
    merit = outlook.merit(votes)
    passed_on = (so_far == 0).mean(-1)
    best = np.lexsort((-merit, passed_on, merit < outlook.enough(merit.max())))[0]

    earlier, last = (so_far[best], after) if after.stages else (before.votes, member)
    own_seconds = (before.votes == 0).mean() * member.seconds
    return Candidate(
        (*before.stages, member.stage.with_band(tuple(bands[best].tolist())), *after.stages),
        outlook.truth,
        votes[best],
        np.where(earlier == 0, last.scores, np.copysign(np.inf, earlier)),
        last.noise,
        float(before.seconds + own_seconds + passed_on[best] * after.seconds),
        float(merit[best]),
    )


def _one_sided(single: Candidate, *, may_pass: bool) -> Iterator[Candidate]:
    """A judge that misses much may still be right whenever it says FAIL, or the other way round."""
    for to_pass, to_fail in [(None, 1), (1, None)][: 1 + may_pass]:
        stage = single.stages[0].model_copy(update={"to_pass": to_pass, "to_fail": to_fail})
        yield replace(single, stages=(stage,), votes=by_count([single.votes], to_pass, to_fail))


def _bands(scores: Floats, noise: float) -> Floats:
    """Pairs of thresholds that are no closer than the noise."""
    edges = thresholds(scores)
    if not edges.size:
        return np.zeros((1, 2))
    edges = np.unique(np.quantile(edges, np.linspace(0, 1, THRESHOLDS), method="nearest"))
    low, high = (edges[index] for index in np.triu_indices(edges.size))
    lacking = np.maximum(noise - (high - low), 0) / 2
    bands: Floats = np.stack([np.floor(1e6 * (low - lacking)), np.ceil(1e6 * (high + lacking))], 1)
    return bands / 1e6


def _panels(alone: Sequence[Candidate], outlook: Outlook) -> Iterator[Candidate]:
    voters = (each for each in alone if not each.stages[0].head)
    pool = sorted(voters, key=lambda each: -each.merit)[:PANEL_POOL]
    for size in range(2, LARGEST_PANEL + 1):
        # Every k of n, and the majorities that leave a split vote UNSURE.
        rules = {(k, size - k + 1) for k in range(1, size + 1)}
        rules |= {(k, k) for k in range(size // 2 + 1, size + 1)}
        for panel in itertools.combinations(pool, size):
            members = tuple(each.stages[0].members[0] for each in panel)
            for to_pass, to_fail in sorted(rules):
                votes = by_count([each.votes for each in panel], to_pass, to_fail)
                yield Candidate(
                    (Stage(members=members, to_pass=to_pass, to_fail=to_fail),),
                    outlook.truth,
                    votes,
                    np.where(votes == 0, np.nan, np.copysign(np.inf, votes)),
                    seconds=sum(each.seconds for each in panel),
                    merit=float(outlook.merit(votes)) - outlook.stage_price * (size - 1),
                )
