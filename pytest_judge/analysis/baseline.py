"""Did it get worse? This run's rows against an earlier run's, pair by pair."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pytest_judge.analysis.grouping import RowKey, Scores, by_row, item_scores, without_probes
from pytest_judge.analysis.pairing import Flip, Match, by_pair, flips, paired, with_label
from pytest_judge.analysis.statistics import ALPHA, binomial_test, holm
from pytest_judge.records import Label, Result, base_model

Measure = Literal["caught", "accepted", "right"]

_LABELS: Mapping[Measure, Label | None] = {"caught": "fail", "accepted": "pass", "right": None}


@dataclass(frozen=True)
class Baseline:
    file: str
    results: Sequence[Result]
    replace: bool = False  # with this run, whatever it shows


@dataclass(frozen=True, kw_only=True)
class Shift:
    """How one measure moved, on the items that both runs asked."""

    measure: Measure
    items: int
    before: float  # the share right
    after: float
    broke: int
    fixed: int
    p: float  # one-sided, on the references
    corrected_p: float  # by Holm's method, over every shift of the run
    # At this much flipping both ways, the least fall in the share that fails. None if none could.
    least_visible_drop: float | None

    @property
    def is_worse(self) -> bool:
        return self.corrected_p <= ALPHA


@dataclass(frozen=True, kw_only=True)
class Pairing:
    """A row of this run, and the baseline's row that it is held to."""

    row: RowKey
    against: RowKey | None  # None if no row there has any of its pairs
    matched: int
    only_now: int  # items with no partner
    only_before: int
    shifts: tuple[Shift, ...]

    @property
    def has_too_few(self) -> bool:
        """Under half of either run's items have a partner, or too few to show any drop."""
        return self.matched < max(self.only_now, self.only_before) or any(
            shift.least_visible_drop is None for shift in self.shifts
        )


@dataclass(frozen=True)
class BaselineCheck:
    file: str
    pairings: tuple[Pairing, ...]
    not_run: tuple[RowKey, ...]  # the baseline's rows that nothing was held to
    accepted: bool = False  # this run takes the baseline's place


def check_baseline(
    rows: Mapping[RowKey, Scores], baseline: Baseline
) -> tuple[BaselineCheck, list[Flip]]:
    earlier = {
        key: item_scores(own) for key, own in by_row(without_probes(baseline.results), []).items()
    }
    partners = {key: _partners(key, rows, earlier) for key in rows}
    tests = sum(len(_measures(rows[key])) * len(found) for key, found in partners.items())
    pairings: list[Pairing] = []
    flipped: list[Flip] = []
    for key, found in partners.items():
        for against, matches in found.items() or [(None, [])]:
            shifts = (_shift(each, matches, ALPHA / tests) for each in _measures(rows[key]))
            pairings.append(
                Pairing(
                    row=key,
                    against=against,
                    matched=len(matches),
                    only_now=len(rows[key]) - len(matches),
                    only_before=len(earlier[against]) - len(matches) if against else 0,
                    shifts=tuple(shifts) if against else (),
                )
            )
            flipped += flips(key, against or key, matches, "baseline")
    used = {against for found in partners.values() for against in found}
    not_run = tuple(key for key in earlier if key not in used)
    return BaselineCheck(baseline.file, tuple(_corrected(pairings)), not_run), flipped


def updated(baseline: Baseline, check: BaselineCheck, results: Sequence[Result]) -> list[Result]:
    """This run in place of the rows that it stands for. Other judges' and tasks' rows stay."""
    asked = {(each.model, each.task, each.framing) for each in results}
    kept = {key for key in check.not_run if key[:3] not in asked}
    rows = by_row(baseline.results, [])
    return [*(each for key, own in rows.items() if key in kept for each in own), *results]


def _partners(
    key: RowKey, rows: Mapping[RowKey, Scores], earlier: Mapping[RowKey, Scores]
) -> dict[RowKey, list[Match]]:
    """The likest of the earlier rows that share pairs with this one, and all of them in a tie."""
    models = {each.model for each in rows}

    def likeness(other: RowKey) -> tuple[bool, ...]:
        same_model = other.model == key.model, base_model(other.model) == base_model(key.model)
        was_replaced = other.model not in models
        return *same_model, was_replaced, other.task == key.task, other.framing == key.framing

    for level in sorted(set(map(likeness, earlier)), reverse=True):
        alike = (other for other in earlier if likeness(other) == level)
        if found := {other: own for other in alike if (own := by_pair(rows[key], earlier[other]))}:
            return found
    return {}


def _measures(items: Scores) -> list[Measure]:
    """Both directions even where one has no texts, since a constant judge would pass the other."""
    return ["caught", "accepted"] if any(item.label for item in items.values()) else ["right"]


def _shift(measure: Measure, matches: Sequence[Match], alpha: float) -> Shift:
    own = with_label(matches, _LABELS[measure])
    test = paired(own)
    p = binomial_test(test.references_worse, test.references_worse + test.references_better, 0.5)
    references = len({match.item.group for match in own})
    noise = min(test.references_better, test.references_worse)
    # The fewest references that must break, beyond as many as were fixed.
    drop = bisect_left(
        range(references + 1),
        True,
        key=lambda more: binomial_test(noise + more, 2 * noise + more, 0.5) <= alpha,
    )
    return Shift(
        measure=measure,
        items=len(own),
        before=sum(match.other.score for match in own) / (len(own) or 1),
        after=sum(match.item.score for match in own) / (len(own) or 1),
        broke=test.worse,
        fixed=test.better,
        p=p,
        corrected_p=p,
        least_visible_drop=drop / references if drop <= references else None,
    )


def _corrected(pairings: Sequence[Pairing]) -> Iterator[Pairing]:
    corrected = iter(holm([shift.p for pairing in pairings for shift in pairing.shifts]))
    for pairing in pairings:
        shifts = tuple(replace(shift, corrected_p=next(corrected)) for shift in pairing.shifts)
        yield replace(pairing, shifts=shifts)
