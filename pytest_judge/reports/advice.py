"""What to do after a measurement. A command is given only if the figures say it should work."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_judge.analysis import prospects
from pytest_judge.analysis.conclusion import Standing
from pytest_judge.analysis.scores import Row
from pytest_judge.analysis.summary import Summary, TaskInfo
from pytest_judge.analysis.trust import INVERTED
from pytest_judge.items.code.functions import CODE_REVIEW
from pytest_judge.questions.framings import FRAMINGS
from pytest_judge.questions.tasks import MAX_ITEMS
from pytest_judge.records import base_model
from pytest_judge.reports.remarks import NO_MODEL
from pytest_judge.support.counting import percent, share_of

_FEWEST_TO_FORECAST = 10  # wrong texts
_LET_THROUGH = f"let_through<={prospects.LET_THROUGH:g}"


class Advice(NamedTuple):
    text: str
    arguments: Sequence[str] = ()  # of a pytest command


def advise(summary: Summary) -> Advice | None:
    standings = summary.conclusion.standings
    if not standings:
        return None
    best, row = standings[0], standings[0].row_in(summary.rows)
    if best.trust == "not trusted" and (row.is_inverted or best.reason == INVERTED):
        return Advice(
            f"{row.model} takes wrong texts for right ones. Check that its score is for PASS, and "
            "that the labels do not run the other way."
        )
    if row.source == "mutated":
        return _on_mutations(summary, best, row)
    if row.task == CODE_REVIEW and best.trust == "trusted":
        return None  # a checker is for texts
    is_provable = row.source == "generated" or _has_labels_for_target(summary, row)
    if best.trust == "trusted" and is_provable and _is_certifiable(row):
        return _certify(summary, row)
    if safe_pass := _safe_pass(summary):
        return safe_pass
    return _without_a_certificate(summary, best, row)


def _on_mutations(summary: Summary, best: Standing, row: Row) -> Advice:
    text = (
        "The wrong texts were made by changing one fact, so they say little about real errors. "
        f"Label some pairs: a certificate takes about {prospects.LEAST_WRONG_TEXTS} wrong texts "
        f"and {prospects.LEAST_RIGHT_TEXTS} right ones."
    )
    if _task(summary, row).is_unlabelled:
        return Advice(f"{text} If every pair is good, say so with label= among the columns.")
    # A baseline looks for just the changes that were made.
    is_fit = best.trust == "trusted" and _is_certifiable(row) and row.model not in NO_MODEL
    return (
        _certify(summary, row) if is_fit and _has_labels_for_target(summary, row) else Advice(text)
    )


def _labels_for_target(summary: Summary, row: Row) -> list[int]:
    return [prospects.labels_needed(share, summary.target) for share in row.shares]


def _has_labels_for_target(summary: Summary, row: Row) -> bool:
    labels = zip(_task(summary, row).distinct_texts, _labels_for_target(summary, row), strict=True)
    return all(held >= needed for held, needed in labels)


def _certify(summary: Summary, row: Row) -> Advice:
    words = [*_arguments(summary, row), "--judge-certify", f"{summary.target:g}"]
    return Advice(f"To use {row.model} as a checker, certify it.", words)


def _safe_pass(summary: Summary) -> Advice | None:
    """A judge that ranks a user's texts well can give a safe PASS, whatever its own threshold."""
    rows = [
        row
        for row in summary.rows
        if row.source == "labelled"
        and _is_certifiable(row)
        and (row.auc is not None or row.trust_holds)
        and row.wrong_texts >= _FEWEST_TO_FORECAST
        and prospects.could_prove_accepted(row.safely_accepted, row.right_texts)
    ]
    if not rows:
        return None
    row = max(rows, key=lambda row: row.safely_accepted)
    limit = percent(prospects.LET_THROUGH)
    text = f"Certify that {row.model} lets at most {limit} of wrong texts through."
    if not row.trust_holds:
        text = (
            f"The scores of {row.model} are of use all the same: a fitted threshold could accept "
            f"about {share_of(row.safely_accepted)} of right texts and let at most {limit} of "
            "wrong ones through."
        )
    wrong, right = _task(summary, row).distinct_texts
    if wrong >= prospects.LEAST_WRONG_TEXTS and right >= prospects.LEAST_RIGHT_TEXTS:
        return Advice(text, [*_arguments(summary, row), "--judge-certify", _LET_THROUGH])
    if _task(summary, row).is_sample:
        return Advice(f"{text} First measure it on all the pairs.", _arguments(summary, row))
    return Advice(
        f"{text} Label more pairs first: that takes at least {prospects.LEAST_WRONG_TEXTS} wrong "
        f"texts and {prospects.LEAST_RIGHT_TEXTS} right ones."
    )


def _without_a_certificate(summary: Summary, best: Standing, row: Row) -> Advice:
    task = _task(summary, row)
    if not (row.wrong_texts and row.right_texts):
        return Advice(f"Add pairs labelled {'pass' if row.wrong_texts else 'fail'}.")
    if best.trust == "not trusted" and row.cut_offs_matter:
        return Advice("Measure again with a higher --judge-max-tokens.")
    if best.trust == "not trusted" or row.weaker_share <= summary.target:
        return Advice(
            "Try a larger model, a classifier or a prompt with your own examples (--judge-list "
            "shows the judges), or lower --judge-target."
        )
    if not _is_certifiable(row) and best.trust == "trusted":
        return Advice(f"To certify {row.model}, measure it as verdict or scored.")
    if row.source == "generated" or task.is_sample:
        # Certifying on a file needs more than trust does, so the sample gives way to all of it.
        items = row.items_to_settle if row.source == "generated" else None
        size = ["--judge-items", str(min(items, MAX_ITEMS))] if items else []
        named = [] if task.file or task.data else ["--judge-task", row.task]
        return Advice(f"Measure {row.model} on more.", [*_arguments(summary, row), *named, *size])
    wrong, right = _labels_for_target(summary, row)
    if max(wrong, right) >= prospects.MOST_LABELS:
        return Advice("Lower --judge-target: it is too near this judge's shares to be proven.")
    return Advice(
        f"Label more pairs, on other references: at these shares, a certificate takes about "
        f"{wrong:,} wrong texts and {right:,} right ones."
    )


def _is_certifiable(row: Row) -> bool:
    return row.framing in FRAMINGS and FRAMINGS[row.framing].takes_pairs


def _task(summary: Summary, row: Row) -> TaskInfo:
    tasks = (task for task in summary.tasks if task.name == row.task)
    return next(tasks, TaskInfo(name=row.task, framings={}))


def _arguments(summary: Summary, row: Row) -> list[str]:
    name = base_model(row.model)
    judge = summary.judges.get(name)
    spec = str(judge.settings.get("spec", name) if judge else name)
    # pytest takes a path that stands alone for a test path, and moves its rootdir.
    is_path = spec.lower().endswith((".gguf", ".onnx")) or "/" in spec or "\\" in spec
    words = [f"--judge-model={spec}"] if is_path else ["--judge-model", spec]
    return [*_task(summary, row).arguments, *words, *(["--judge-think", "on"] * row.think)]
