"""What a report opens with, beside the conclusion, and the terms that it must explain."""

from collections.abc import Iterator

from pytest_judge.analysis.summary import Summary
from pytest_judge.support.counting import share_of

# Each is explained where it first appears.
TERMS = {
    "asked as": "the framing, or how the question is put; a verdict is a plain PASS or FAIL",
    "AUC": "how often a right text scores above a wrong one; 0.5 is no signal and 1 is perfect",
    "sign test": "counts the items that only one side got right; p is how often luck alone would "
    "split them so unevenly",
}


def on_sources(summary: Summary) -> str:
    """When it was measured, and on what."""
    files = {task.name: task.data for task in summary.tasks}
    sources = (
        "generated items" if row.source == "generated" else files.get(row.task) or "your pairs"
        for row in summary.rows
    )
    return f"Measured on {summary.date}, with {' and '.join(dict.fromkeys(sources))}."


def on_judges(summary: Summary) -> Iterator[str]:
    """A line for each judge, the best first."""
    for standing in summary.conclusion.standings:
        row = standing.row_in(summary.rows)
        caught, accepted = (
            share_of(share) if texts else "none"
            for share, texts in zip(row.shares, (row.wrong_texts, row.right_texts), strict=True)
        )
        trust = ", ".join(filter(None, [standing.trust, standing.reason]))
        own = [each for each in summary.rows if each.model == row.model and each.can_check]
        where = f" in {row.task}/{row.framing}" if len(own) > 1 else ""
        yield f"{row.model}: {trust} (caught {caught}, accepted {accepted}{where})"
