"""Stored replies, graded again by today's graders."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_judge.analysis.summary import summarise
from pytest_judge.analysis.tables.study import tables
from pytest_judge.analysis.tables.table import Cell, Table
from pytest_judge.errors import JudgeError
from pytest_judge.questions.grading import grade
from pytest_judge.records import JudgeInfo, Result, base_model


@dataclass(frozen=True)
class Regrade:
    old: Result
    new: Result  # the old one, if the grader crashed
    crash: str | None = None

    @property
    def direction(self) -> str | None:
        """How the grade moved. A new reason for the same answer is no change."""
        old, new = self.old, self.new
        if (old.answer, old.outcome) == (new.answer, new.outcome):
            return None
        if (old.outcome == "right") == (new.outcome == "right"):
            return "read differently"
        return "now passes" if new.outcome == "right" else "now fails"


def regrade(result: Result) -> Regrade:
    try:
        return Regrade(result, grade(result))
    except JudgeError as error:
        return Regrade(result, result, crash=str(error))


def regraded_table(regrades: Sequence[Regrade]) -> Table:
    """Both versions of every cell of every table."""
    before = dict(_cells([each.old for each in regrades]))
    after = dict(_cells([each.new for each in regrades]))
    rows = tuple(
        (*place, before.get(place), after.get(place), "yes" if changed else "no")
        for place in before | after
        for changed in [before.get(place) != after.get(place)]
    )
    columns = ("table", "row", "column", "before", "after", "changed")
    return Table("Before and after the regrade", columns, rows, key_columns=3)


def _cells(results: Sequence[Result]) -> Iterator[tuple[tuple[str, str, str], Cell]]:
    names = dict.fromkeys(base_model(result.model) for result in results)
    judges: Mapping[str, JudgeInfo] = {name: JudgeInfo(name, "", None) for name in names}
    for name, table in tables(results, summarise(results, judges=judges, partial=None)).items():
        keys = table.key_columns
        for row in table.rows:
            label = " / ".join(str(cell) for cell in row[:keys] if cell is not None)
            for column, cell in zip(table.columns[keys:], row[keys:], strict=True):
                yield (name, label, column), cell
