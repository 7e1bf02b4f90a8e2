"""Task files: which items to make, and how to ask about them."""

import functools
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from pytest_judge.errors import JudgeError, unknown
from pytest_judge.items.code.functions import CODE, CODE_REVIEW
from pytest_judge.items.exercises import EXERCISES
from pytest_judge.items.generated.topics import Topic, builtin_topics
from pytest_judge.items.pairs.loading import parse_columns
from pytest_judge.questions.framings import FRAMINGS
from pytest_judge.questions.prompts import ANY_CASE, Prompt
from pytest_judge.records import Probe, RelationName
from pytest_judge.support.files import expand_home, packaged
from pytest_judge.support.functions import load_function
from pytest_judge.support.sandbox.client import missing_sandbox
from pytest_judge.support.schemas import Schema
from pytest_judge.support.yaml_files import load_yaml

MAX_ITEMS = 1_000_000
_ABOUT_FACTS = ("which-fact", "fact-by-fact", "contrast")  # these make no sense of code


def _listed(value: Any) -> Any:
    """`a, b` is the list `[a, b]`."""
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _as_option(columns: Any) -> Any:
    """A mapping is another way to write what --judge-columns takes."""
    if not isinstance(columns, dict):
        return columns
    return ",".join(f"{key}={each}" for key, value in columns.items() for each in _listed(value))


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class Task(Schema):
    name: str = ""  # the file's, unless given
    description: str = ""
    items: int | None = Field(default=None, ge=1, le=MAX_ITEMS)
    framings: Names = Field(default=("verdict",), min_length=1)
    relation: Annotated[RelationName, ANY_CASE] = "same"
    probe: Annotated[Probe | None, ANY_CASE] = None

    topics: Names = ()
    topic: Topic | None = None
    same_items_as: str | None = None
    planted: tuple[str, ...] = ()  # one of these sentences is added to each text
    data: Path | None = None
    columns: Annotated[str, BeforeValidator(_as_option)] = ""
    exercise: str | None = None

    prompt: Prompt = Field(default_factory=Prompt)
    grader: str | None = None

    @field_validator("framings", "topics", "exercise")
    @classmethod
    def _known(cls, value: Any, info: ValidationInfo) -> Any:
        noun = str(info.field_name).removesuffix("s")
        exercises = [*EXERCISES, CODE, CODE_REVIEW]
        known = {"framing": FRAMINGS, "topic": builtin_topics(), "exercise": exercises}[noun]
        names = [name.lower() for name in _listed(value)]
        for name in names:
            if name not in known:
                raise ValueError(unknown(noun, name, known))
        return names[0] if noun == "exercise" else tuple(dict.fromkeys(names))

    @field_validator("data")
    @classmethod
    def _beside_the_task(cls, data: Path, info: ValidationInfo) -> Path:
        path: Path = (info.context or {}).get("folder", Path()) / expand_home(data)
        if not path.is_file():
            raise ValueError(f"there is no file {path}. Give its path from this file's folder")
        return path

    @field_validator("columns", "grader")
    @classmethod
    def _usable(cls, value: Any, info: ValidationInfo) -> Any:
        try:
            (load_function if info.field_name == "grader" else parse_columns)(value)
        except JudgeError as error:
            raise ValueError(str(error)) from error
        return value

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(map(bool, (self.topic or self.topics, self.data, self.exercise))) > 1:
            raise ValueError("give only one of topic, data and exercise")
        unfit = [name for name in self.framings if FRAMINGS[name].needs_rewording]
        if self.data and unfit:
            raise ValueError(
                f"{unfit[0]} needs a known-correct rewording, which a data file lacks. "
                "Use contrast in its place"
            )
        if self.exercise == CODE_REVIEW and set(self.framings) & set(_ABOUT_FACTS):
            fitting = ", ".join(name for name in FRAMINGS if name not in _ABOUT_FACTS)
            raise ValueError(f"{CODE_REVIEW} can only be asked in the framings {fitting}")
        return self

    @property
    def lacks(self) -> str | None:
        """What to install before this task can be asked."""
        return missing_sandbox() if self.exercise in (CODE, CODE_REVIEW) else None

    @property
    def all_topics(self) -> list[Topic]:
        named = [builtin_topics()[name] for name in self.topics]
        return [*named, *filter(None, [self.topic])] or list(builtin_topics().values())


def load_task(path: Path) -> Task:
    task = load_yaml(path, Task)
    return task.model_copy(update={"name": task.name or path.stem.removesuffix(".judge")})


@functools.cache
def builtin_task_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(packaged("tasks").glob("*.yaml"))}
