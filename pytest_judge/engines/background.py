"""One event loop for all of an engine's calls, since clients cling to theirs.

Its thread keeps work moving while the caller is busy or runs another loop, and holds up no exit.
"""

import asyncio
import contextlib
import os
import threading
import weakref
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future

# A forked child must never free its parent's loop: the two share sockets and their poller.
_inherited: list[Background] = []


class Background:
    def __init__(self, owner: object, *clean_ups: Callable[[], Awaitable[object]]) -> None:
        self._clean_ups = clean_ups
        self._process = os.getpid()
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        threading.Thread(target=self._run, name="pytest-judge loop", daemon=True).start()
        weakref.finalize(owner, self.close).atexit = False

    @property
    def is_inherited(self) -> bool:
        """After a fork there is no thread, and the connections are the parent's."""
        return self._process != os.getpid()

    def start[T](self, work: Coroutine[None, None, T]) -> Future[T]:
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
        for clean_up in self._clean_ups:
            await clean_up()
