"""Everything that a run found, as the records that summary.json and every report are made of."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from pytest_judge.analysis.baseline import Baseline, BaselineCheck, check_baseline
from pytest_judge.analysis.comparisons import Comparison, compare
from pytest_judge.analysis.conclusion import Conclusion, conclude
from pytest_judge.analysis.grouping import (
    OfRow,
    RowKey,
    by_row,
    distinct_prompts,
    distinct_replies,
    item_scores,
    without_probes,
)
from pytest_judge.analysis.pairing import Flip, by_pair, flips
from pytest_judge.analysis.scores import Row, needs_rewording, score_row
from pytest_judge.analysis.slices import Slice, slice_rows
from pytest_judge.analysis.yardsticks import Yardstick, yardsticks
from pytest_judge.records import JudgeInfo, Result, base_model


@dataclass(frozen=True, kw_only=True)
class TaskInfo:
    """A task that the run took up, whether or not any judge could be asked it."""

    name: str
    framings: Mapping[str, bool]  # and whether each gives verdicts
    file: str | None = None  # of a user's own task
    data: str | None = None
    distinct_texts: tuple[int, int] = (0, 0)  # wrong and right, with near-copies counted once
    is_sample: bool = False  # the data has more pairs than were asked
    is_unlabelled: bool = False  # its pairs were taken as good, though the user never said so
    arguments: tuple[str, ...] = ()  # what names the user's own task and data in a command


@dataclass(frozen=True)
class Tokens:
    prompt: int  # of every distinct prompt
    computed: int  # prompt tokens that this run computed
    generated: int  # by this run


@dataclass(frozen=True, kw_only=True)
class Repeat(OfRow):
    """What changed when a row's distinct prompts were asked again, each in a batch of its own."""

    prompts: int
    changed_answers: int
    changed_replies: int  # in any character
    near_ties: int  # either time
    changed_near_ties: int  # changed answers that were near-ties
    largest_shift: float | None  # in the probability of any answer


@dataclass(frozen=True, kw_only=True)
class Summary:
    conclusion: Conclusion
    date: str
    tasks: tuple[TaskInfo, ...]
    target: float
    partial: bool
    partial_reason: str | None
    rows: tuple[Row, ...]
    comparisons: tuple[Comparison, ...]
    baseline: BaselineCheck | None
    flips: tuple[Flip, ...]  # against another task, and against the baseline
    slices: tuple[Slice, ...]
    yardsticks: tuple[Yardstick, ...]
    repeats: tuple[Repeat, ...]
    tokens: Tokens
    judges: Mapping[str, JudgeInfo]
    notes: tuple[str, ...]


def summarise(
    results: Sequence[Result],
    *,
    judges: Mapping[str, JudgeInfo],
    partial: str | None,
    target: float = 0.9,
    notes: Sequence[str] = (),
    tasks: Sequence[TaskInfo] = (),
    baseline: Baseline | None = None,
) -> Summary:
    """`judges` is by name without "+think", in the rows' order; `partial` is the reason, if any."""
    models = list(judges)
    scored = by_row(without_probes(results), models)
    among = sum(
        own[0].gives_verdict and not needs_rewording(key.framing) for key, own in scored.items()
    )
    rows = [score_row(own, target, among or 1) for own in scored.values()]
    if partial is not None:
        rows = [_without_trust(row) if row.trust == "trusted" else row for row in rows]
    probed = by_row(results, models)
    items = {key: item_scores(own) for key, own in scored.items()}
    comparisons = compare(items, [task.name for task in tasks])
    across = [(each.row, each.against) for each in comparisons if each.kind == "task"]
    flipped = [
        flip
        for key, against in across
        for flip in flips(key, against, by_pair(items[key], items[against]), "task")
    ]
    check, broken = check_baseline(items, baseline) if baseline else (None, [])
    asked = {base_model(row.model) for row in rows}
    if check and baseline and baseline.replace:
        check = replace(check, accepted=partial is None and asked >= judges.keys())
    alternatives = {key.task for both in across for key in both}
    return Summary(
        conclusion=conclude(rows, judges, target, partial=partial, alternatives=alternatives),
        date=datetime.now().astimezone().date().isoformat(),
        tasks=tuple(tasks),
        target=target,
        partial=partial is not None,
        partial_reason=partial,
        rows=tuple(rows),
        comparisons=comparisons,
        baseline=check,
        flips=(*flipped, *broken),
        slices=slice_rows(items),
        yardsticks=tuple(yardsticks(result for own in scored.values() for result in own)),
        repeats=tuple(_repeats(probed)),
        tokens=_tokens([result for own in probed.values() for result in own]),
        judges=dict(judges),
        notes=(*notes, *_unasked_thinking(results)),
    )


def _unasked_thinking(results: Sequence[Result]) -> Iterator[str]:
    """A server whose entry does not say how it thinks may do so whatever it is asked."""
    thought = (r.model for r in results if not r.think and (r.thinking or r.thinking_tokens))
    for model in dict.fromkeys(thought):
        yield f'{model} thought although it was not asked to. Set thinking = "always" in its entry.'


def _without_trust(row: Row) -> Row:
    """The items of a partial run may be the easy ones."""
    return replace(row, trust="undecided", trust_holds=False, trust_reason="partial run")


def _tokens(results: Sequence[Result]) -> Tokens:
    fresh = distinct_replies(result for result in results if not result.stored)
    return Tokens(
        prompt=sum(result.prompt_tokens for result in distinct_replies(results)),
        computed=sum(result.computed_tokens for result in fresh),
        generated=sum(result.generated_tokens for result in fresh),
    )


def _repeats(rows: Mapping[RowKey, Sequence[Result]]) -> Iterator[Repeat]:
    for key, results in rows.items():
        first = {(result.item, result.run): result for result in without_probes(results)}
        alone = [r for r in results if r.probe == "asked-alone" and (r.item, r.run) in first]
        pairs = [(first[again.item, again.run], again) for again in distinct_prompts(alone)]
        if not pairs:
            continue
        shifts = [
            abs(probability - again.probabilities[answer])
            for once, again in pairs
            for answer, probability in once.probabilities.items()
            if answer in again.probabilities
        ]
        ties = [(once, again) for once, again in pairs if once.near_tie or again.near_tie]
        yield Repeat(
            **key._asdict(),
            prompts=len(pairs),
            changed_answers=sum(once.answer != again.answer for once, again in pairs),
            changed_replies=sum(once.reply != again.reply for once, again in pairs),
            near_ties=len(ties),
            changed_near_ties=sum(once.answer != again.answer for once, again in ties),
            largest_shift=max(shifts, default=None),
        )
