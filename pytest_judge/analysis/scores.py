"""A row of the summary: one model's score on one task in one framing."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum, prod, sqrt
from statistics import fmean
from typing import Literal

from pytest_judge.analysis import prospects, statistics
from pytest_judge.analysis.grouping import (
    ItemScore,
    OfRow,
    count_right,
    distinct_prompts,
    distinct_replies,
    item_scores,
)
from pytest_judge.analysis.trust import Trust, direction, items_to_settle, shortfall, trust
from pytest_judge.questions.framings import FRAMINGS
from pytest_judge.records import Label, Result
from pytest_judge.support.counting import grouped

RowKind = Literal["verdict", "pick", "exercise"]

# A letter is a habit when it is answered this much more often than it is right.
_HABIT = 0.2
# An AUC is inverted when it is under this, and three standard errors under a half.
_INVERTED = 0.4


@dataclass(frozen=True, kw_only=True)
class Row(OfRow):
    kind: RowKind  # only "verdict" rows have directions, bounds and a trust that can be decided
    think: bool
    items: int
    runs: int

    # Items, by the majority of their runs. Bounds are one-sided, 95% each.
    caught: int = 0
    wrong_texts: int = 0
    caught_bounds: tuple[float, float] | None = None
    accepted: int = 0
    right_texts: int = 0
    accepted_bounds: tuple[float, float] | None = None
    shared_references: bool = False  # the bounds were taken at a smaller, effective size

    trust: Trust = "undecided"  # of this row alone
    trust_holds: bool = False  # it is trusted even as the best of the run's rows
    trust_reason: str = "gives no verdicts"
    items_to_settle: int | None = None  # in all, for the trust to hold or fail at these shares
    cut_offs_matter: bool = False  # had they been right, the trust or the chance test would differ

    right: int  # items for verdicts; distinct prompts for picks and exercises
    of: int
    chance: float | None = None
    chance_p: float | None = None  # one-sided
    consensus_right: float | None = None  # of `of`, for a solver that never reads the reference
    auc: float | None = None  # of the odds of PASS, right texts over wrong ones
    auc_coverage: float = 0.0  # the share of those couples in which both have a score

    safely_accepted: float = 0.0  # a forecast, for a threshold that lets a tenth through at most

    # Tests, as pytest counts them.
    tests: int
    unreadable: int
    unsure: int
    cut_off: int
    format_slips: int
    near_ties: int

    # Distinct prompts.
    prompts: int
    letters: Mapping[str, int]  # how often each letter was answered
    right_letters: Mapping[str, int]  # and how often it was the right option
    habit: str | None  # a letter answered far more often than it was right

    seconds_per_item: float
    thinking_tokens_per_item: float

    @property
    def can_check(self) -> bool:
        return self.kind == "verdict" and not self.needs_rewording

    @property
    def needs_rewording(self) -> bool:
        """Its options hold a known-correct rewording, which real output does not come with."""
        return self.kind == "verdict" and needs_rewording(self.framing)

    @property
    def by_odds(self) -> bool:
        return self.framing in FRAMINGS and FRAMINGS[self.framing].by_odds

    @property
    def shares(self) -> tuple[float, float]:
        return self.caught / (self.wrong_texts or 1), self.accepted / (self.right_texts or 1)

    @property
    def weaker_share(self) -> float:
        return min(self.shares)

    @property
    def balanced_share(self) -> float:
        """A half for any constant judge, however many texts are wrong."""
        return fmean(self.shares)

    @property
    def is_inverted(self) -> bool:
        """Wrong texts get clearly higher scores than right ones."""
        if self.auc is None:
            return False
        couples = self.wrong_texts * self.right_texts * self.auc_coverage
        return self.auc < min(_INVERTED, 0.5 - 3 * sqrt((self.items + 1) / (12 * couples)))


def score_row(results: Sequence[Result], target: float, among: int = 1) -> Row:
    """Score one model, task, framing and source, as one `among` the rows that could earn trust."""
    row = _count(results)
    if row.kind == "exercise":
        return replace(row, cut_offs_matter=any(each.needed_more_tokens for each in results))
    if row.kind == "pick":
        return _score_picks(row, distinct_prompts(results))
    items = item_scores(results).values()
    row = _score_verdicts(row, items, target, among)
    if row.cut_off:
        uncut = [replace(item, score=item.best_score) for item in items]
        best = _score_verdicts(row, uncut, target, among)
        row = replace(row, cut_offs_matter=_findings(best) != _findings(row))
    coverage = prod(
        fmean(each.score is not None for each in own)
        for own in grouped(results, lambda each: each.label).values()
    )
    return replace(row, auc=auc_of(results), auc_coverage=coverage)


def needs_rewording(framing: str) -> bool:
    return framing in FRAMINGS and FRAMINGS[framing].needs_rewording


def scores_of(results: Sequence[Result], label: Label) -> list[float]:
    return [each.score for each in results if each.label == label and each.score is not None]


def auc_of(results: Sequence[Result]) -> float | None:
    return statistics.auc(scores_of(results, "pass"), scores_of(results, "fail"))


def _count(results: Sequence[Result]) -> Row:
    """The figures that every kind of row has."""
    first = results[0]
    items = len({result.item for result in results})
    prompts, replies = distinct_prompts(results), distinct_replies(results)
    letters = sorted({letter for result in prompts for letter in result.options})
    answered = Counter(result.answer for result in prompts)
    expected = Counter(result.expected for result in prompts)
    excess = {letter: answered[letter] - expected[letter] for letter in letters}
    habits = [letter for letter in letters if excess[letter] >= max(3, _HABIT * len(prompts))]
    return Row(
        model=first.model,
        task=first.task,
        framing=first.framing,
        source=first.source,
        kind="verdict" if first.gives_verdict else "pick" if first.options else "exercise",
        think=first.think,
        items=items,
        runs=len({result.run for result in results}),
        right=count_right(prompts),
        of=len(prompts),
        tests=len(results),
        unreadable=sum(result.outcome == "unreadable" for result in results),
        unsure=sum(result.outcome == "unsure" for result in results),
        cut_off=sum(result.outcome == "cut_off" for result in results),
        format_slips=sum(result.format_slip for result in results),
        near_ties=sum(result.near_tie for result in results),
        prompts=len(prompts),
        letters={letter: answered[letter] for letter in letters},
        right_letters={letter: expected[letter] for letter in letters},
        habit=max(habits, key=excess.__getitem__, default=None),
        seconds_per_item=fsum(result.seconds for result in replies) / items,
        thinking_tokens_per_item=sum(result.thinking_tokens for result in replies) / items,
    )


def _score_verdicts(row: Row, items: Collection[ItemScore], target: float, among: int) -> Row:
    caught, accepted = direction(items, "fail"), direction(items, "pass")
    level = trust(caught, accepted, target)
    holds = not row.needs_rewording and trust(caught, accepted, target, among) == "trusted"
    reason, to_settle = "", None
    if level == "not trusted":
        reason = shortfall(caught, accepted, target)
    elif not (caught.texts and accepted.texts):
        reason = "no right texts" if caught.texts else "no wrong texts"
    elif level == "undecided" or not (holds or row.needs_rewording):
        to_settle = items_to_settle(caught, accepted, target, 1 if row.needs_rewording else among)
        reason = "too few items" if to_settle else "right at the target"
        if level == "trusted":
            reason = f"may be luck, as 1 of {among} scores"
    right = caught.hits + accepted.hits
    # What always giving the commoner verdict scores: a half, when the labels are balanced.
    chance = max(caught.texts, accepted.texts) / len(items)
    size = statistics.effective_size(Counter((item.label, item.group) for item in items).values())
    return replace(
        row,
        caught=caught.hits,
        wrong_texts=caught.texts,
        caught_bounds=caught.bounds,
        accepted=accepted.hits,
        right_texts=accepted.texts,
        accepted_bounds=accepted.bounds,
        shared_references=size < len(items),
        trust=level,
        trust_holds=holds,
        trust_reason=reason,
        items_to_settle=to_settle,
        safely_accepted=prospects.safely_accepted(items),
        right=right,
        of=len(items),
        chance=chance,
        chance_p=statistics.binomial_test(right * (size / len(items)), size, chance),
    )


def _score_picks(row: Row, prompts: Sequence[Result]) -> Row:
    consensus = [each.consensus_right for each in prompts if each.consensus_right is not None]
    row = replace(
        row,
        chance=fmean(1 / len(result.options) for result in prompts),
        chance_p=_pick_test(prompts),
        consensus_right=fsum(consensus) if len(consensus) == len(prompts) else None,
    )
    if not row.cut_off:
        return row
    uncut = [
        replace(each, answer=each.expected, outcome="right") if each.needed_more_tokens else each
        for each in prompts
    ]
    best = replace(row, chance_p=_pick_test(uncut))
    return replace(row, cut_offs_matter=_findings(best) != _findings(row))


def _pick_test(prompts: Sequence[Result]) -> float:
    picks = []
    for runs in grouped(prompts, lambda each: each.item).values():
        picked = Counter(run.options.get(run.answer or "") for run in runs)
        picks.append([picked[text] for text in runs[0].options.values()])
    return statistics.pick_test(count_right(prompts), picks)


def _findings(row: Row) -> tuple[Trust, bool]:
    return row.trust, row.chance_p is not None and row.chance_p < statistics.ALPHA
