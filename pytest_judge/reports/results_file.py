"""results.jsonl: a row for each test, enough to grade it again."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pytest_judge.errors import JudgeError
from pytest_judge.records import Result
from pytest_judge.support.decoding import read_text
from pytest_judge.support.files import write_text

FORMAT = 1
MAX_MEGABYTES = 1000

_RESULTS = TypeAdapter(Result)
_GRADE = ("answer", "reason", "format_slip", "outcome")


def to_row(result: Result) -> dict[str, Any]:
    return {"format": FORMAT, **_RESULTS.dump_python(result, mode="json")}


def from_row(row: Mapping[str, Any]) -> Result:
    return _RESULTS.validate_python(row)


def render_results(results: Iterable[Result]) -> str:
    return "".join(json.dumps(to_row(result)) + "\n" for result in results)


def read_results(path: Path) -> dict[int, Result]:
    """The results by line number."""
    results = {
        number: _parse(line, f"{path}, line {number}")
        for number, line in enumerate(_lines(path), 1)
        if line.strip()
    }
    if not results:
        raise JudgeError(f"{path} holds no results. Name a run's results.jsonl.")
    return results


def rewrite_grades(path: Path, graded: Mapping[int, Result]) -> None:
    """Change the grades on these lines and nothing else, so that a diff shows just them."""
    lines = _lines(path)
    for number, result in graded.items():
        row = json.loads(lines[number - 1]) | {name: getattr(result, name) for name in _GRADE}
        lines[number - 1] = json.dumps(row) + ("\r" if lines[number - 1].endswith("\r") else "")
    write_text(path.resolve(), "\n".join(lines))


def _lines(path: Path) -> list[str]:
    return read_text(path, max_megabytes=MAX_MEGABYTES).split("\n")


def _parse(line: str, where: str) -> Result:
    fix = "Name a run's results.jsonl, or restore this one."
    try:
        row = json.loads(line)
        if isinstance(row, dict) and row.get("format", FORMAT) != FORMAT:
            raise JudgeError(f"{where}: format {row['format']} needs a newer pytest-judge.")
        return from_row(row)
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, problem["loc"])) or "the row"
        raise JudgeError(f"{where}: {name}: {problem['msg']}. {fix}") from error
    except (ValueError, RecursionError) as error:
        raise JudgeError(f"{where}: this is not a whole JSON row. {fix}") from error
