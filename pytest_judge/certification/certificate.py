"""checker.json: what was certified, on which data, and within which bounds."""

import json
from pathlib import Path
from typing import Literal, Self

from pydantic import ValidationError, model_validator

from pytest_judge.certification.design import Design
from pytest_judge.certification.promise import CONFIDENCE, Tally, proven_bound
from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import FunctionEntry, ModelEntry
from pytest_judge.records import Source
from pytest_judge.support.decoding import read_text
from pytest_judge.support.schemas import Schema, first_problem

FORMAT = 1
MAX_MEGABYTES = 50


class Data(Schema):
    source: Source
    name: str  # the file's, or the topics'
    sha256: str | None = None
    seed: int

    @property
    def scope(self) -> str:
        return {
            "generated": f"This holds for generated sentences ({self.name}). It is not a "
            "certificate for your own texts: certify on those with --judge-data.",
            "labelled": f"This holds for pairs like those in {self.name}, as they are labelled.",
            "mutated": f"This holds for pairs like those in {self.name}, with wrong texts made by "
            "changing one fact. It does not cover other mistakes that your texts may have.",
        }[self.source]


class Direction(Schema):
    """The test of the right texts, or of the wrong ones."""

    texts: int
    unsure: int
    errors: int
    error_bound: float  # a share of those decided
    unsure_bound: float

    @classmethod
    def proven_by(cls, tally: Tally) -> Self:
        return cls(
            texts=tally.texts,
            unsure=tally.unsure,
            errors=tally.errors,
            error_bound=proven_bound(tally.errors, tally.decided),
            unsure_bound=proven_bound(tally.unsure, tally.texts),
        )


class CertifiedModel(Schema):
    entry: ModelEntry
    fingerprint: str | None  # the SHA-256 of a file or a function's module; a server's revision
    engine: str


class Certificate(Schema):
    format: Literal[1] = 1
    target: float
    confidence: float = CONFIDENCE
    scope: str
    data: Data
    wrong_texts: Direction
    right_texts: Direction
    seconds_a_check: float
    persuasion: dict[str, Tally]  # by label, where the text tells the judge to answer PASS
    models: dict[str, CertifiedModel]
    graders: dict[str, str]  # the user's own, each with its module's SHA-256
    design: Design

    @model_validator(mode="after")
    def _has_its_models(self) -> Self:
        if missing := set(self.design.models) - self.models.keys():
            raise ValueError(f"the model {min(missing)!r} is not described")
        for member in self.design.members:
            if member.framing == "contrast" and isinstance(
                self.models[member.model].entry, FunctionEntry
            ):
                raise ValueError(f"the function {member.model!r} cannot be asked as contrast")
        return self

    @property
    def unsure_share(self) -> float:
        """With as many right texts as wrong ones."""
        return sum(each.unsure / each.texts for each in (self.wrong_texts, self.right_texts)) / 2

    def in_a_thousand(self, wrong_share: float) -> tuple[float, float]:
        """Wrong outputs shipped and outputs escalated, behind a worker that is wrong this often."""
        wrong, right = self.wrong_texts, self.right_texts
        shipped_wrong = wrong_share * wrong.errors / wrong.texts
        shipped_right = (1 - wrong_share) * (1 - (right.errors + right.unsure) / right.texts)
        return 1000 * shipped_wrong, 1000 * (1 - shipped_wrong - shipped_right)


def read_certificate(path: Path) -> Certificate:
    fix = "Restore the file, or certify again with --judge-certify."
    try:
        document = json.loads(read_text(path, max_megabytes=MAX_MEGABYTES))
        if not isinstance(document, dict) or "design" not in document:
            raise JudgeError(f"{path} is not a checker. Name the checker.json of a certification.")
        if document.get("format") != FORMAT:
            raise JudgeError(f"{path} has format {document.get('format')}. Upgrade pytest-judge.")
        return Certificate.model_validate(document)
    except ValidationError as error:
        raise JudgeError(f"{path}: {first_problem(error, Certificate)[1]} {fix}") from None
    except (ValueError, RecursionError) as error:
        raise JudgeError(f"{path} is not whole JSON: {error}. {fix}") from None
