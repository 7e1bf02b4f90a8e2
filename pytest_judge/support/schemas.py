"""The base of every settings schema, and its complaints in plain words."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from pytest_judge.errors import unknown


class Schema(BaseModel):
    """Frozen, and strict about keys: a misspelt setting must not be ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def first_problem(error: ValidationError, schema: Any) -> tuple[Sequence[str | int], str]:
    """The place of the problem to fix first, and a sentence about it."""
    # A misspelt key is also a missing one, and the spelling is the cause.
    problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place = problem["loc"]
    if problem["type"] == "extra_forbidden":
        return place, unknown("key", str(place[-1]), _keys(schema))
    name = ".".join(str(step) for step in place if isinstance(step, str))
    if problem["type"] == "missing":
        return place, f"{name!r} is missing. Add it."
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return place, f"{name}: {message}." if name else f"{message}."


def _keys(schema: Any) -> list[str]:
    described = TypeAdapter(schema).json_schema()
    parts = [described, *described.get("$defs", {}).values()]
    return list(dict.fromkeys(key for part in parts for key in part.get("properties", {})))
