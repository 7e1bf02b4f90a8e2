"""A client on an event loop of its own, which keeps its connections between calls.

The thread keeps requests moving while the caller is busy, and lets the caller leave at any moment.
"""

import asyncio
import contextlib
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future

from pytest_judge.engines.server.client import Client

# A forked child must never free its parent's loop: the two share sockets and their poller.
_inherited: list[Background] = []


class Background:
    def __init__(self, client: Client) -> None:
        self.client = client
        self._process = os.getpid()
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        threading.Thread(target=self._run, name="pytest-judge server", daemon=True).start()

    @property
    def is_inherited(self) -> bool:
        """After a fork there is no thread, and the connections are the parent's."""
        return self._process != os.getpid()

    def start(self, work: Coroutine[None, None, None]) -> Future[None]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def close(self) -> None:
        """Cancels all work and does not wait, so Ctrl-C never hangs."""
        if self.is_inherited:
            _inherited.append(self)
            return
        with contextlib.suppress(RuntimeError):  # the loop has closed already
            self._loop.call_soon_threadsafe(self._closing.set)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        await self._closing.wait()
        working = asyncio.all_tasks() - {asyncio.current_task()}
        for task in working:
            task.cancel()
        await asyncio.gather(*working, return_exceptions=True)
        await self.client.close()
