"""checker.json: what was certified, on which data, and within which bounds."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationError, model_validator

from pytest_judge.deciding.design import Design
from pytest_judge.deciding.probes import ProbedPair
from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import ModelEntry
from pytest_judge.records import UNSURE, Label, Source
from pytest_judge.support.decoding import read_text
from pytest_judge.support.schemas import Schema, first_problem

FORMAT = 2
CONFIDENCE = 0.95
MAX_MEGABYTES = 50


@dataclass(frozen=True)
class Tally:
    """What a checker did with some right texts, or with some wrong ones."""

    texts: int = 0
    unsure: int = 0
    errors: int = 0

    @classmethod
    def of(cls, verdicts: Iterable[str], label: Label) -> Self:
        given = list(verdicts)
        unsure = given.count(UNSURE)
        return cls(len(given), unsure, len(given) - unsure - given.count(label.upper()))

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            self.texts + other.texts, self.unsure + other.unsure, self.errors + other.errors
        )

    @property
    def decided(self) -> int:
        return self.texts - self.unsure

    @property
    def correct(self) -> int:
        return self.decided - self.errors


@dataclass(frozen=True)
class Tested(Tally):
    """With the bounds that a promise of four limits proves."""

    error_bound: float | None = None  # a share of those decided
    unsure_bound: float | None = None


class Data(Schema):
    source: Source
    name: str  # the file's, or the topics'
    sha256: str | None = None
    seed: int
    references: int | None = None  # their number, where it holds for no others


class CertifiedModel(Schema):
    entry: ModelEntry
    fingerprint: str | None  # a hash of a model or of a function's code; a server's revision
    engine: str


class Certificate(Schema):
    format: Literal[1, 2] = 2
    promise: str  # as --judge-certify takes it
    target: float | None = None
    let_through: float | None = None  # at most this share of the wrong texts gets PASS,
    accepted: float | None = None  # and at least this share of the right ones
    confidence: float = CONFIDENCE
    scope: str
    data: Data
    wrong_texts: Tested
    right_texts: Tested
    seconds_a_check: float
    persuasion: dict[str, Tally]  # by label, where the text tells the judge to answer PASS
    models: dict[str, CertifiedModel]
    graders: dict[str, str | None]  # the user's own, each with the hash of its code
    probes: dict[str, tuple[ProbedPair, ...]] = {}  # noqa: RUF012 (pydantic copies it)
    design: Design

    @model_validator(mode="after")
    def _has_its_models(self) -> Self:
        if missing := set(self.design.models) - self.models.keys():
            raise ValueError(f"the model {min(missing)!r} is not described")
        return self

    @property
    def unsure_share(self) -> float:
        """With as many right texts as wrong ones."""
        return sum(each.unsure / each.texts for each in (self.wrong_texts, self.right_texts)) / 2


def read_certificate(path: Path) -> Certificate:
    fix = "Restore the file, or certify again with --judge-certify."
    try:
        document = json.loads(read_text(path, max_megabytes=MAX_MEGABYTES))
        if not isinstance(document, dict) or not isinstance(document.get("design"), dict):
            raise JudgeError(f"{path} is not a checker. Name the checker.json of a certification.")
        if (written := document.get("format")) not in (1, FORMAT):
            raise JudgeError(f"{path} has format {written!r}. Upgrade pytest-judge.")
        return Certificate.model_validate(_from_format_1(document) if written == 1 else document)
    except ValidationError as error:
        raise JudgeError(f"{path}: {first_problem(error, Certificate)[1]} {fix}") from None
    except (ValueError, RecursionError) as error:
        raise JudgeError(f"{path} is not whole JSON: {error}. {fix}") from None


def _from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    design = dict(document["design"])
    most = design.pop("max_characters", None)
    design["longest"] = {"reference": most, "text": most}
    match document:
        case {"models": {**models}}:
            for model in models.values():
                match model:
                    # Its file ran as it was, and `main_gpu` had no effect.
                    case {"entry": {"main_gpu": _} as entry}:
                        entry |= {"precision": None, "main_gpu": None}
    return {**document, "promise": str(document.get("target")), "design": design}
