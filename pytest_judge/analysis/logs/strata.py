"""What labels on a sample, stratified by verdict, say about a whole log."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from scipy.special import ndtri

from pytest_judge.analysis.logs.shares import EACH_SIDE, Share, least_count, weighted_sum
from pytest_judge.records import Label


@dataclass(frozen=True)
class Stratum:
    """The rows with one verdict."""

    rows: int
    drawn: int
    wrong: int
    right: int  # with the wrong ones, fewer than were drawn if some have no label

    def found(self, label: Label, *, with_skipped: bool) -> int:
        own = self.wrong if label == "fail" else self.right
        return own + with_skipped * (self.drawn - self.wrong - self.right)


@dataclass(frozen=True)
class Limit:
    """Of the texts with this label and a verdict in `among`, `most` have one in `counted`."""

    words: str
    label: Label
    counted: Collection[str]
    among: Collection[str]
    most: float


def wrong_share(strata: Collection[Stratum]) -> Share:
    rows = sum(each.rows for each in strata)
    return _summed([(each.rows / rows, each) for each in strata], "fail", EACH_SIDE)


def is_exceeded(limit: Limit, strata: Mapping[str, Stratum], worth: float, risk: float) -> bool:
    """Proven for texts like the log's, which is itself a sample, `worth` so many rows."""
    rows = sum(each.rows for each in strata.values())
    excess = [
        ((verdict in limit.counted) - limit.most, each)
        for verdict, each in strata.items()
        if verdict in limit.among
    ]
    found = _summed([(by * each.rows / rows, each) for by, each in excess], limit.label, risk)
    squares = sum(
        by**2 * each.rows / rows * each.found(limit.label, with_skipped=True) / each.drawn
        for by, each in excess
    )
    return bool(found.lower > -ndtri(risk) * math.sqrt(squares / worth))


def _summed(terms: Sequence[tuple[float, Stratum]], label: Label, risk: float) -> Share:
    """A row with no label counts against each bound, so it cannot matter which were skipped."""
    low, high = (
        weighted_sum(
            (weight, _share(each, each.found(label, with_skipped=is_high == (weight > 0)), risk))
            for weight, each in terms
        )
        for is_high in (False, True)
    )
    return Share((low.estimate + high.estimate) / 2, low.lower, high.upper)


def _share(stratum: Stratum, found: int, risk: float) -> Share:
    rows, drawn = stratum.rows, stratum.drawn
    least, least_others = (least_count(n, drawn, rows, risk) / rows for n in (found, drawn - found))
    return Share(found / drawn, min(least, found / drawn), max(1 - least_others, found / drawn))
