"""A row of the summary: one model's score on one task in one framing."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum
from statistics import fmean
from typing import Literal

from pytest_judge.analysis import statistics
from pytest_judge.analysis.grouping import (
    ItemScore,
    count_right,
    distinct_prompts,
    distinct_replies,
    item_scores,
)
from pytest_judge.analysis.trust import Trust, direction, items_to_settle, shortfall, trust
from pytest_judge.questions.framings import FRAMINGS
from pytest_judge.records import Label, Result, Source
from pytest_judge.support.counting import grouped

RowKind = Literal["verdict", "pick", "exercise"]

# A letter is a habit when it is answered this much more often than it is right.
_HABIT = 0.2


@dataclass(frozen=True, kw_only=True)
class Row:
    model: str
    task: str
    framing: str
    source: Source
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

    trust: Trust = "undecided"
    trust_reason: str = "gives no verdicts"
    items_to_settle: int | None = None  # in all, if both shares held
    cut_offs_matter: bool = False  # had they been right, the trust or the chance test would differ

    right: int  # items for verdicts; distinct prompts for picks and exercises
    of: int
    chance: float | None = None
    chance_p: float | None = None  # one-sided
    consensus_right: float | None = None  # of `of`, for a solver that never reads the reference
    auc: float | None = None  # of the odds of PASS, right texts over wrong ones

    # Tests, as pytest counts them.
    tests: int
    unreadable: int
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
    def needs_rewording(self) -> bool:
        """Its options hold a known-correct rewording, which real output does not come with."""
        framing = FRAMINGS.get(self.framing)
        return self.kind == "verdict" and framing is not None and framing.needs_rewording

    @property
    def by_odds(self) -> bool:
        return self.framing in FRAMINGS and FRAMINGS[self.framing].by_odds

    @property
    def weaker_share(self) -> float:
        """The share right in the worse direction."""
        return min(self.caught / (self.wrong_texts or 1), self.accepted / (self.right_texts or 1))


def score_row(results: Sequence[Result], target: float) -> Row:
    """Score the results of one model, task, framing and source."""
    row = _count(results)
    if row.kind == "exercise":
        return replace(row, cut_offs_matter=any(each.needed_more_tokens for each in results))
    if row.kind == "pick":
        return _score_picks(row, distinct_prompts(results))
    items = item_scores(results).values()
    row = _score_verdicts(row, items, target)
    if row.cut_off:
        best = _score_verdicts(row, [replace(i, score=i.best_score) for i in items], target)
        row = replace(row, cut_offs_matter=_findings(best) != _findings(row))
    return replace(row, auc=auc_of(results))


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


def _score_verdicts(row: Row, items: Collection[ItemScore], target: float) -> Row:
    caught, accepted = direction(items, "fail"), direction(items, "pass")
    level = trust(caught, accepted, target)
    reason, to_settle = "", None
    if level == "not trusted":
        reason = shortfall(caught, accepted, target)
    elif not (caught.texts and accepted.texts):
        reason = "no right texts" if caught.texts else "no wrong texts"
    elif level == "undecided":
        to_settle = items_to_settle(caught, accepted, target)
        reason = "too few items" if to_settle else "right at the target"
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
        trust_reason=reason,
        items_to_settle=to_settle,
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
