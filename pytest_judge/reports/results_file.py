"""results.jsonl: a row for each test, enough to grade it again."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pytest_judge.errors import JudgeError
from pytest_judge.graders.scores import score_of_words
from pytest_judge.records import TOKEN_NOISE, Result
from pytest_judge.support.decoding import read_text
from pytest_judge.support.files import remove_drafts, write_text

FORMAT = 1
MAX_MEGABYTES = 1000

_RESULTS = TypeAdapter(Result)
_GRADE = ("answer", "reason", "format_slip", "outcome")


def to_row(result: Result) -> dict[str, Any]:
    return {"format": FORMAT, **_RESULTS.dump_python(result, mode="json")}


def from_row(row: Mapping[str, Any]) -> Result:
    result = _RESULTS.validate_python(row)
    return result if "score" in row else _with_score(result)


def _with_score(result: Result) -> Result:
    """Release 0.1.0 wrote no score and no "unsure", and a band only among a checker's arguments."""
    if result.options or len(result.answers) != 2:
        return result
    decides = result.framing == "scored"
    band = tuple(result.arguments.get("band", (-TOKEN_NOISE / 2, TOKEN_NOISE / 2)))
    score = score_of_words(result.probabilities, result.answers, decides=decides)
    is_unsure = decides and score is not None and result.outcome == "unreadable"
    outcome = "unsure" if is_unsure else result.outcome
    return replace(result, score=score, band=band if decides else None, outcome=outcome)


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
    target = path.resolve()
    remove_drafts(target.parent, target.name)
    write_text(target, "\n".join(lines))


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
