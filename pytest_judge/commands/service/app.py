"""The routes, who may call them, and how much may wait."""

import asyncio
import hmac
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

from pytest_judge.checker import Checker, Decision
from pytest_judge.commands.service import bodies
from pytest_judge.commands.service.health import Health
from pytest_judge.support.files import encode

MAX_BODY_BYTES = 2_000_000
MAX_QUEUED_BYTES = 64_000_000
MAX_QUEUED_PAIRS = 1024
SENDING_SECONDS = 10

_LOCAL_PAGE = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")
_REFUSALS = {
    400: "The body is not JSON.",
    401: "The token is missing or wrong.",
    408: f"The body took over {SENDING_SECONDS} s to arrive.",
    413: f"The body has over {MAX_BODY_BYTES:,} bytes or {bodies.MAX_PAIRS} pairs.",
    422: "A pair has the wrong keys or types.",
    500: "The judge failed.",
    503: "The checker is not ready, or the queue is full.",
}


@dataclass
class _Room:
    """What the requests in progress may still take of something."""

    free: int

    @contextmanager
    def taken(self, amount: int) -> Iterator[None]:
        if amount > self.free:
            raise _unavailable("the queue is full.")
        self.free -= amount
        try:
            yield
        finally:
            self.free += amount


def make_app(checker: Checker, health: Health, token: str, timeout: float) -> FastAPI:
    app = FastAPIOffline(
        title="pytest-judge",
        version=version("pytest-judge"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the page would call swagger.io
        max_body_size=MAX_BODY_BYTES,
        telemetry={"logs": False, "auto_configure": False},
    )
    for_bytes, for_pairs = _Room(MAX_QUEUED_BYTES), _Room(MAX_QUEUED_PAIRS)

    @app.get("/health", responses={503: {"description": "The checker is not ready."}})
    async def ready() -> dict[str, str]:
        """200 once the models are loaded and have answered their probes, unless a batch hangs."""
        if not health.is_ready():
            raise _unavailable("the checker is not ready.")
        return {"status": "ready"}

    # The body is read here and not by FastAPI, so that a refusal comes before it.
    @app.post(
        "/check",
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [],
        openapi_extra={
            "requestBody": {"required": True, "content": bodies.one_or_many(bodies.PairBody)}
        },
        response_class=Response,
        responses={
            200: {"content": bodies.one_or_many(bodies.DecisionBody)},
            **{status: {"description": meaning} for status, meaning in _REFUSALS.items()},
        },
    )
    async def check(request: Request) -> Response:
        """Check one pair, or a list of them. Only PASS vouches for a text."""
        _admit(request, token)
        await ready()
        with ExitStack() as held:
            pairs, as_list = bodies.read_pairs(await _body(request, for_bytes, held))
            held.enter_context(for_pairs.taken(len(pairs)))
            decisions = await decide(request, pairs)
        answers = bodies.write_decisions(decisions, as_list=as_list)
        return Response(answers, media_type="application/json")

    async def decide(request: Request, pairs: list[dict[str, Any]]) -> list[Decision]:
        deciding = asyncio.ensure_future(checker.acheck_many(pairs, timeout=timeout))
        leaving = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([deciding, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            deciding.cancel()
            leaving.cancel()
        if not deciding.done():
            raise _gone()
        if error := deciding.exception():
            health.doubt(error)
            raise HTTPException(
                HTTPStatus.INTERNAL_SERVER_ERROR,
                "the judge failed. Its message may quote a text, so it is withheld: give the "
                "same pairs to Checker.check_many to see it.",
            )
        return deciding.result()

    return app


def _admit(request: Request, token: str) -> None:
    if token:
        scheme, _, sent = request.headers.get("authorization", "").partition(" ")
        is_right = hmac.compare_digest(sent.strip().encode("latin-1"), encode(token))
        if not (is_right and scheme.lower() == "bearer"):
            raise HTTPException(
                HTTPStatus.UNAUTHORIZED,
                "send the token as 'Authorization: Bearer TOKEN'.",
                {"WWW-Authenticate": "Bearer"},
            )
    # Any site that is open in a browser on this machine can post to loopback.
    elif (origin := request.headers.get("origin")) and not _LOCAL_PAGE.fullmatch(origin):
        raise HTTPException(HTTPStatus.FORBIDDEN, "a page of another site needs a token.")


async def _body(request: Request, room: _Room, held: ExitStack) -> bytearray:
    """Room is taken as the bytes arrive, so a client that stalls keeps nobody out."""
    body = bytearray()
    try:
        async with asyncio.timeout(SENDING_SECONDS):
            async for piece in request.stream():
                held.enter_context(room.taken(len(piece)))
                body += piece
    except TimeoutError:
        raise HTTPException(
            HTTPStatus.REQUEST_TIMEOUT,
            f"the body took over {SENDING_SECONDS} s to arrive.",
            {"Connection": "close"},
        ) from None
    except ClientDisconnect:
        raise _gone() from None
    return body


def _unavailable(reason: str) -> HTTPException:
    return HTTPException(
        HTTPStatus.SERVICE_UNAVAILABLE, f"{reason} Try again.", {"Retry-After": "1"}
    )


def _gone() -> HTTPException:
    return HTTPException(HTTPStatus.BAD_REQUEST, "the client has left.")
