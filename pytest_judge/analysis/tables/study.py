"""The tables of a run, by file name. docs/options.md describes their columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from math import fsum

from pytest_judge.analysis.grouping import (
    RowKey,
    by_row,
    distinct_replies,
    item_scores,
    without_probes,
)
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.slices import Slice
from pytest_judge.analysis.summary import Summary
from pytest_judge.analysis.tables import experiments
from pytest_judge.analysis.tables.experiments import Asked, Framings
from pytest_judge.analysis.tables.table import Cell, Cells, Table, prefixed, table
from pytest_judge.analysis.tables.voting import voting_tables
from pytest_judge.records import Result, base_model
from pytest_judge.support.counting import grouped

_Experiment = Callable[[Framings], Iterable[Cells]]

# By task: the file, its title, and what makes a model's line.
_EXPERIMENTS: Mapping[str, tuple[str, str, _Experiment]] = {
    "judgment": ("judge-test.csv", "Verdicts and picks", experiments.judge_test),
    "framing": ("framing-test.csv", "As a verdict and as a choice", experiments.framing_test),
    "shuffle": ("shuffle-effect.csv", "Fixed and shuffled options", experiments.shuffle_effect),
    "why": ("why-probe.csv", "Why choosing helps", experiments.why_probe),
}


def tables(results: Sequence[Result], summary: Summary) -> dict[str, Table]:
    """Every table that has a row."""
    own = by_row(results, list(summary.judges))
    asked = {
        row.key: Asked(row, without_probes(own[row.key]), [r for r in own[row.key] if r.probe])
        for row in summary.rows
    }
    found = {"scores.csv": table("Every score", map(_score, summary.rows), key_columns=4)}
    for task, (name, title, experiment) in _EXPERIMENTS.items():
        found[name] = table(title, _by_model(asked, task, experiment), key_columns=2)
    comparisons, repeats = map(asdict, summary.comparisons), map(asdict, summary.repeats)
    found |= {
        "judge-prompt-formats.csv": table("Three ways to ask", _formats(asked), key_columns=3),
        **voting_tables({key: each.results for key, each in asked.items()}),
        "thinking.csv": table("Thinking on and off", _thinking(asked), key_columns=5),
        "repeatability.csv": table("Asked again, alone", repeats, key_columns=4),
        "comparisons.csv": table("Paired sign tests", comparisons, key_columns=8),
        "slices.csv": table("By your columns", map(_score, summary.slices), key_columns=6),
        "flips.csv": table("Items that flipped", map(asdict, summary.flips), key_columns=9),
    }
    return {name: each for name, each in found.items() if each.rows}


def _score(row: Row | Slice) -> Cells:
    cells: dict[str, Cell] = {}
    for name, value in asdict(row).items():
        if name.endswith("_bounds"):
            lower, upper = value or (None, None)
            cells |= prefixed(name.removesuffix("_bounds"), {"lower": lower, "upper": upper})
        elif isinstance(value, Mapping):
            cells[name] = " ".join(f"{letter}:{count}" for letter, count in value.items())
        else:
            cells[name] = value
    return cells


def _by_model(asked: Mapping[RowKey, Asked], task: str, experiment: _Experiment) -> Iterator[Cells]:
    own = [key for key in asked if key.task == task]
    for (model, source), keys in grouped(own, lambda key: (key.model, key.source)).items():
        parts = experiment({key.framing: asked[key] for key in keys})
        if cells := {column: cell for part in parts for column, cell in part.items()}:
            yield {"model": model, "source": source, **cells}


def _formats(asked: Mapping[RowKey, Asked]) -> Iterator[Cells]:
    for key, each in asked.items():
        if key.task == "formats":
            cells = experiments.prompt_format(each, asked.get(key._replace(framing="verdict")))
            yield {"model": key.model, "framing": key.framing, "source": key.source, **cells}


def _thinking(asked: Mapping[RowKey, Asked]) -> Iterator[Cells]:
    for key, on in asked.items():
        if not on.row.think:
            continue
        plain = key._replace(model=base_model(key.model))
        off = asked[plain].results if plain != key and plain in asked else []
        for level in [None, *sorted({result.level for result in on.results} - {0})]:
            with_thinking = [result for result in on.results if level in (None, result.level)]
            without = [result for result in off if level in (None, result.level)]
            yield {
                **plain._asdict(),
                "level": str(level or "all"),
                **prefixed("on", _cost(with_thinking)),
                **prefixed("off", _cost(without) if without else {}),
                **experiments.sign_test_cells(with_thinking, without),
            }


def _cost(results: Sequence[Result]) -> Cells:
    items, replies = item_scores(results).values(), distinct_replies(results)
    return {
        "items": len(items),
        **(experiments.directions if results[0].gives_verdict else experiments.picks)(results),
        "cut_off": sum(result.outcome == "cut_off" for result in results),
        "thinking_tokens_per_item": sum(reply.thinking_tokens for reply in replies) / len(items),
        "seconds_per_item": fsum(reply.seconds for reply in replies) / len(items),
    }
