"""Runs the app on uvicorn, until a signal or a checker that cannot start ends it."""

import asyncio
import math
import signal
import socket

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from pytest_judge.checker import Checker
from pytest_judge.commands.service.app import SENDING_SECONDS, make_app
from pytest_judge.commands.service.health import Health, say


class _Connection(H11Protocol):
    """uvicorn would wait for ever for the rest of the headers, or for an answer to be read."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(SENDING_SECONDS, self._drop_if_stalled, None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _drop_if_stalled(self, awaited_before: object) -> None:
        if self.cycle is awaited_before:
            self.transport.abort()
            return
        is_clients_turn = self.cycle.response_complete or self.flow.write_paused
        awaited = self.cycle if is_clients_turn else None
        self._timer = self.loop.call_later(SENDING_SECONDS, self._drop_if_stalled, awaited)


def serve(checker: Checker, listener: socket.socket, token: str, timeout: float) -> None:
    health = Health(checker, timeout)
    server = uvicorn.Server(
        uvicorn.Config(
            make_app(checker, health, token, timeout),
            http=_Connection,
            ws="none",
            lifespan="off",
            log_level="warning",
            access_log=False,  # a URL can hold a text
            server_header=False,
            timeout_graceful_shutdown=math.ceil(SENDING_SECONDS + timeout),
        )
    )
    # uvicorn raises the signal again when it has stopped, which would make that a failure.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, server.handle_exit)
    host, port = listener.getsockname()[:2]
    say(f"listening on http://{f'[{host}]' if ':' in host else host}:{port}")
    health.watch(give_up=lambda: setattr(server, "should_exit", True))
    server.run([listener])
    health.end()
    if health.first_error:
        raise health.first_error
