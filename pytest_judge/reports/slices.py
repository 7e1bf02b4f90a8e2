"""A row's scores by the user's own columns, the worst first."""

from collections.abc import Iterator

from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.slices import Slice
from pytest_judge.analysis.summary import Summary
from pytest_judge.reports.misses import excerpt
from pytest_judge.reports.numbers import interval, p_value
from pytest_judge.support.counting import counted, grouped, share_of

_MOST_SLICES = 8  # of one column, unless more are clearly worse


def on_slices(row: Row, summary: Summary, *, named: bool) -> Iterator[str]:
    def share(hits: int, of: int, bounds: tuple[float, float]) -> str:
        shown = f" {share_of(hits / of)} ({interval(bounds, summary.target)})" if of else ""
        return f"{hits}/{of}{shown}"

    def rank(each: Slice) -> tuple[float, int]:
        return min(each.caught_p, each.accepted_p), -each.wrong_texts - each.right_texts

    own = (each for each in summary.slices if each.key == row.key)
    for column, slices in grouped(own, lambda each: each.column).items():
        most = max(_MOST_SLICES, sum(each.is_worse for each in slices))
        start = f"{row.framing}, " * named + excerpt(column, 40)
        for each in sorted(slices, key=rank)[:most]:
            verb = "catching" if each.caught_p <= each.accepted_p else "accepting"
            flag = f"; CLEARLY WORSE at {verb} than the rest ({p_value(rank(each)[0])})"
            yield (
                f"{start}={excerpt(each.value, 40) or '(empty)'}: "
                f"caught {share(each.caught, each.wrong_texts, each.caught_bounds)}, "
                f"accepted {share(each.accepted, each.right_texts, each.accepted_bounds)}"
                f"{flag * each.is_worse}"
            )
        if len(slices) > most:
            yield f"{start}: {counted(len(slices) - most, 'more value')}, in slices.csv"
