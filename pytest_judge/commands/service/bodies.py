"""What is sent to the service and what comes back. No complaint repeats what was sent."""

import json
from collections.abc import Sequence
from http import HTTPStatus
from typing import Annotated, Any, Literal

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, FailFast, Field, ValidationError

from pytest_judge.checker import Decision

MAX_PAIRS = 256


class PairBody(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    reference: str | Annotated[list[str], FailFast()] = Field(
        description="The source, or a list of its passages."
    )
    text: str = Field(description="What is checked against the reference.")
    question: str | None = Field(None, description="What the text answers.")


class DecisionBody(BaseModel):
    verdict: Literal["PASS", "FAIL", "UNSURE"]
    score: float | None = Field(description="The log-odds of PASS, where the judge has them.")
    reason: str


def one_or_many(model: type[BaseModel]) -> dict[str, Any]:
    """The content of a body, as OpenAPI describes it."""
    one = model.model_json_schema()
    many = {"type": "array", "items": one, "maxItems": MAX_PAIRS}
    return {"application/json": {"schema": {"oneOf": [one, many]}}}


def read_pairs(body: bytes | bytearray) -> tuple[list[dict[str, Any]], bool]:
    """The pairs, and whether they came as a list."""
    try:
        document = json.loads(body)
    except ValueError, RecursionError:
        raise HTTPException(HTTPStatus.BAD_REQUEST, "the body is not JSON in UTF-8.") from None
    if not isinstance(document, list):
        return [_pair(document, "the body")], False
    if len(document) > MAX_PAIRS:
        raise HTTPException(
            HTTPStatus.CONTENT_TOO_LARGE, f"the list has over {MAX_PAIRS} pairs. Split it."
        )
    return [_pair(each, f"the pair at index {at}") for at, each in enumerate(document)], True


def write_decisions(decisions: Sequence[Decision], *, as_list: bool) -> str:
    answers = [
        {"verdict": each.verdict, "score": each.score, "reason": each.reason} for each in decisions
    ]
    # In ASCII, since a reason may quote half of a surrogate pair.
    return json.dumps(answers if as_list else answers[0], allow_nan=False)


def _pair(sent: Any, place: str) -> dict[str, Any]:
    try:
        return dict(PairBody.model_validate(sent))
    except ValidationError:
        raise HTTPException(
            HTTPStatus.UNPROCESSABLE_CONTENT,
            f'{place} must be an object with "reference" (a string or a list of strings), "text" '
            '(a string), perhaps "question" (a string), and no other key.',
        ) from None
