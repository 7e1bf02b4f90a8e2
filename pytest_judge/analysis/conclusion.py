"""The answer to the user's question: can any judge be trusted, and which did best?"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_judge.analysis.grouping import OfRow, task_name
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.trust import Trust
from pytest_judge.records import JudgeInfo, base_model
from pytest_judge.support.counting import grouped, percent, share_of


@dataclass(frozen=True, kw_only=True)
class Standing(OfRow):
    """A judge at its best way of asking, told by the row that decides that way's trust."""

    trust: Trust  # having paid for the number of rows
    reason: str
    undecided_on: tuple[str, ...] = ()  # the other tasks of a trusted judge

    def row_in(self, rows: Iterable[Row]) -> Row:
        return next(row for row in rows if row.key == self.key)


@dataclass(frozen=True)
class Conclusion:
    trust: Trust
    text: str  # the whole of it, in plain words
    # The smallest judge that is trusted, or failing that the best that still could be.
    model: str | None = None
    framing: str | None = None
    items_to_settle: int | None = None
    standings: tuple[Standing, ...] = ()  # one for each judge, the best first


def conclude(
    rows: Sequence[Row],
    judges: Mapping[str, JudgeInfo],
    target: float,
    *,
    partial: str | None,
    alternatives: Collection[str] = (),
) -> Conclusion:
    """`alternatives` are tasks that word the question differently for the same pairs."""
    if partial is not None:
        text = f"Undecided: a partial run earns no trust and satisfies no gate ({partial})."
        return Conclusion("undecided", text)
    usable = [row for row in rows if row.can_check]
    if not usable:
        return Conclusion("undecided", "Trust was not measured: no framing here can check output.")

    def size(model: str) -> float:
        judge = judges.get(base_model(model))
        return judge.parameters if judge and judge.parameters else math.inf

    def rank(way: tuple[Standing, Row]) -> tuple[object, ...]:
        """The smallest that is trusted, those on course to be, the undecided, the rejected."""
        standing, row = way
        if standing.trust == "trusted":
            return 0, size(row.model), row.think, -row.balanced_share
        is_rejected, is_short = standing.trust == "not trusted", row.weaker_share < target
        tier = is_rejected, is_short, row.trust != "trusted"
        return 1, tier, -row.balanced_share, size(row.model), row.think

    ways = sorted(map(_standing, _ways(usable, alternatives)), key=rank)
    standings = tuple(own[0][0] for own in grouped(ways, lambda way: way[0].model).values())
    best, row = ways[0]
    if best.trust == "trusted":
        sizes = [size(each.model) for each in standings if each.trust == "trusted"]
        opening = _trusted(best, target, smallest=len(standings) > 1 and max(sizes) < math.inf)
        smaller = [
            each.model
            for each in standings
            if each.trust == "undecided" and size(each.model) < size(best.model) < math.inf
        ]
        ending = [f"It is undecided on {_names(best.undecided_on)}."] if best.undecided_on else []
        ending += [f"Smaller, and undecided: {_names(smaller)}."] if smaller else []
    else:
        opening = _not_trusted(best, row, len(standings), target)
        ending = list(_doubts(best, row, usable, target))
    text = " ".join([f"{opening} {_figures(row, usable)}.", *ending])
    if best.trust == "not trusted":
        return Conclusion(best.trust, text, standings=standings)
    return Conclusion(best.trust, text, best.model, best.framing, row.items_to_settle, standings)


def _ways(rows: Sequence[Row], alternatives: Collection[str]) -> Iterator[list[Row]]:
    """The rows of one judge in one framing, with one of the alternatives at a time."""
    for own in grouped(rows, lambda row: (row.model, row.framing)).values():
        common = [row for row in own if row.task not in alternatives]
        yield from [[row, *common] for row in own if row.task in alternatives] or [common]


def _standing(rows: Sequence[Row]) -> tuple[Standing, Row]:
    """One task that rejects a way of asking outweighs any number that do not."""
    rejecting = [row for row in rows if row.trust == "not trusted"]
    trusting = [row for row in rows if row.trust_holds]
    row = min(rejecting or trusting or rows, key=lambda row: (row.weaker_share, -row.items))
    trust: Trust = "not trusted" if rejecting else "trusted" if trusting else "undecided"
    others = (task_name(each.task, each.source) for each in rows if not each.trust_holds)
    undecided_on = tuple(others) if trust == "trusted" else ()
    standing = Standing(
        **row.key._asdict(), trust=trust, reason=row.trust_reason, undecided_on=undecided_on
    )
    return standing, row


def _trusted(best: Standing, target: float, *, smallest: bool) -> str:
    trusted = f"can be trusted at {percent(target)}"
    if smallest:
        return f"{best.model} is the smallest judge here that {trusted}. It"
    return f"{best.model} {trusted}. It"


def _not_trusted(best: Standing, row: Row, judges: int, target: float) -> str:
    level = f"be trusted at {percent(target)}{' yet' if best.trust == 'undecided' else ''}"
    if judges == 1:
        return f"{best.model} cannot {level}. It"
    opening = f"None of these {judges} judges can {level}."
    if row.balanced_share <= 0.5:
        return f"{opening} None did better than always giving one answer: {best.model}"
    return f"{opening} {best.model} did best: it"


def _figures(row: Row, rows: Sequence[Row]) -> str:
    parts = [
        f"{verb} {hits:,} of {of:,} {noun} texts ({share_of(hits / of)})"
        for verb, hits, of, noun in (
            ("caught", row.caught, row.wrong_texts, "wrong"),
            ("accepted", row.accepted, row.right_texts, "right"),
        )
        if of
    ]
    text = " and ".join(parts)
    if any(each.task != row.task for each in rows):
        text += f" in the task {row.task}"
    if any(each.framing != row.framing for each in rows):
        text += f", asked as {row.framing}"
    return text


def _doubts(best: Standing, row: Row, rows: Sequence[Row], target: float) -> Iterator[str]:
    if row.trust == "trusted":
        yield f"That would do alone, but the best of {len(rows)} scores may just be the luckiest."
    if row.items_to_settle:
        outcome = "rule it out" if row.weaker_share < target else "confirm it"
        yield f"At these shares, {row.items_to_settle:,} items in all would {outcome}."
    elif not (row.wrong_texts and row.right_texts):
        yield f"There were no {'right' if row.wrong_texts else 'wrong'} texts to test it on."
    elif best.trust == "undecided":
        yield "That is so near the target that no number of items is likely to settle it."
    if any(each.cut_offs_matter and each.trust == "not trusted" for each in rows):
        yield "Cut-off replies could change that."


def _names(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))
