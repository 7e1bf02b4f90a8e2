"""Topics as users write them in YAML: typed facts, and the wordings that state them."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from pytest_judge.errors import unknown
from pytest_judge.items.generated.facts import KINDS, Kind, numbers_between, own_values
from pytest_judge.items.generated.wordings import Wording, parse_wording
from pytest_judge.support.files import packaged
from pytest_judge.support.schemas import Schema
from pytest_judge.support.yaml_files import load_yaml

OPTIONS_AT_LEVEL = {1: 2, 2: 4, 3: 6}
LIST_LENGTHS = (3, 4)
MAX_FACTS = 20

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Spellings = Annotated[
    tuple[_Text, ...],
    Field(min_length=1),
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]
_Bound = Annotated[int, Field(ge=-(10**9), le=10**9)]


def _refuse_repeats(texts: Iterable[str]) -> None:
    """Whatever their case and spacing."""
    counts = Counter(" ".join(text.casefold().split()) for text in texts)
    if twice := next((text for text, count in counts.items() if count > 1), None):
        raise ValueError(f"{twice!r} is given twice. Keep one")


class Fact(Schema):
    """Written in short as the name of a kind, or as a list of values."""

    kind: str | None = None
    values: tuple[_Spellings, ...] | None = None
    between: tuple[_Bound, _Bound] | None = None
    several: bool = False  # a list of values, in which order means nothing

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, written: Any) -> Any:
        if isinstance(written, str):
            return {"kind": written}
        return {"values": written} if isinstance(written, list | tuple) else written

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.kind is None) == (self.values is None):
            raise ValueError("give either 'kind' or 'values'")
        if self.kind is not None and self.kind not in KINDS:
            raise ValueError(unknown("kind", self.kind, KINDS))
        if self.between and (self.kind != "number" or self.between[0] >= self.between[1]):
            raise ValueError("'between' goes with 'kind: number', the smaller bound first")
        if self.several and self.kind == "verb":
            raise ValueError("a verb cannot be a list. Remove 'several'")
        if self.values is not None and len(self.values) < 2:
            raise ValueError("give at least 2 values, so that a wrong text can have another")
        _refuse_repeats(spelling for value in self.values or () for spelling in value)
        return self

    @functools.cached_property
    def source(self) -> Kind:
        """Where its values come from. Facts with one source never share a value in a text."""
        if self.kind is None:
            return own_values(self.values)
        return numbers_between(*self.between) if self.between else KINDS[self.kind]


def _spare_values(facts: Mapping[str, Fact]) -> dict[str, int]:
    used: Counter[Kind] = Counter()
    for fact in facts.values():
        used[fact.source] += max(LIST_LENGTHS) if fact.several else 1
    return {name: len(fact.source.values) - used[fact.source] for name, fact in facts.items()}


def _check_wording(sentence: str, info: ValidationInfo) -> str:
    facts: Mapping[str, Fact] | None = info.data.get("facts")
    if facts is None:  # they have a problem of their own
        return sentence
    wording = parse_wording(sentence)
    for name in wording.facts:
        _named(name, facts)
    for name, fact in facts.items():
        if name not in wording.facts:
            raise ValueError(f"this wording lacks {{{name}}}. Every wording states every fact")
        if fact.kind == "verb" and (name not in wording.verbs or wording.facts.count(name) > 1):
            raise ValueError(
                f"give the verb once, with its past and base form: {{{name}:paid|pay}}"
            )
        if fact.kind != "verb" and name in wording.verbs:
            raise ValueError(f"only a verb has forms. Write {{{name}}}")
    return sentence


class Topic(Schema):
    name: _Text
    facts: dict[_Text, Fact]
    wordings: tuple[Annotated[_Text, AfterValidator(_check_wording)], ...]
    swap: tuple[str, ...] = ()  # two facts whose exchange changes the meaning
    every_id: str | None = None  # a list of order IDs, which half of the items ask about

    @field_validator("facts")
    @classmethod
    def _check_facts(cls, facts: dict[str, Fact]) -> dict[str, Fact]:
        kinds = Counter(fact.kind for fact in facts.values())
        if not 1 <= len(facts) <= MAX_FACTS:
            raise ValueError(f"give 1 to {MAX_FACTS} facts")
        if kinds["weekday"] and kinds["date"]:
            raise ValueError("a weekday and a date could contradict each other. Use one kind")
        if kinds["verb"] > 1:
            raise ValueError("give at most one verb, and write the others into the wordings")
        spare = _spare_values(facts)
        for name, fact in facts.items():
            if spare[name] < 1 and fact.kind != "verb":
                raise ValueError(
                    f"{name!r} has too few values for a wrong text to have another. "
                    f"Add {1 - spare[name]}"
                )
        needed = max(OPTIONS_AT_LEVEL.values()) - 1
        if (possible := sum(spare.values())) < needed:
            raise ValueError(
                f"too few values: an item needs {needed} different wrong texts, and these facts "
                f"allow {possible}. Add values or facts"
            )
        return facts

    @field_validator("wordings")
    @classmethod
    def _check_wordings(cls, wordings: tuple[str, ...]) -> tuple[str, ...]:
        if len(wordings) < 2:
            raise ValueError("give at least 2, so that a right text differs from its reference")
        _refuse_repeats(wordings)
        return wordings

    @field_validator("swap")
    @classmethod
    def _check_swap(cls, names: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if names and "facts" in info.data:
            facts = [_named(name, info.data["facts"]) for name in names]
            if len(names) != 2 or names[0] == names[1]:
                raise ValueError("name two different facts, as in [payer, payee]")
            if facts[0].source is not facts[1].source or any(fact.several for fact in facts):
                raise ValueError("the two facts need the same kind or values, and cannot be lists")
        return names

    @field_validator("every_id")
    @classmethod
    def _check_every_id(cls, name: str | None, info: ValidationInfo) -> str | None:
        if name is not None and "facts" in info.data:
            fact = _named(name, info.data["facts"])
            if fact.kind != "order-id" or not fact.several:
                raise ValueError(f"{name!r} must be {{kind: order-id, several: true}}")
        return name

    @functools.cached_property
    def parsed_wordings(self) -> tuple[Wording, ...]:
        return tuple(map(parse_wording, self.wordings))

    @functools.cached_property
    def spare_values(self) -> dict[str, int]:
        """For each fact, how many other values a wrong text can always give it."""
        return _spare_values(self.facts)


def _named(name: str, facts: Mapping[str, Fact]) -> Fact:
    if name not in facts:
        raise ValueError(unknown("fact", name, facts))
    return facts[name]


@functools.cache
def builtin_topics() -> dict[str, Topic]:
    paths = sorted((packaged("tasks") / "topics").glob("*.yaml"))
    return {topic.name: topic for topic in (load_yaml(path, Topic) for path in paths)}
