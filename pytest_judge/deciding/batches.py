"""Joins the calls that arrive while a batch runs into the next one."""

import atexit
import contextlib
import itertools
import os
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from typing import Any

from pytest_judge.errors import JudgeError

MOST_JOINED = 256  # items in a batch of several calls. One call is never split.

# Callers who were just answered are often about to call again. Starting without them would split
# a crowd into two half batches for good.
_LINGER_SHARE = 0.1  # of the last batch's time
_LINGER_SECONDS = 0.1
_IDLE_SECONDS = 5.0  # after which the thread ends, so that a forgotten checker can be freed
_EXIT_SECONDS = 5.0

type _Call[T, R] = tuple[Future[Sequence[R]], Sequence[T]]


class Batcher[T, R]:
    """Runs one batch at a time: `prepare`, whose failure is everyone's, and then `work`."""

    def __init__(
        self,
        prepare: Callable[[], object],
        work: Callable[[Sequence[T]], Sequence[R]],
        release: Callable[[], object],
    ) -> None:
        self._prepare, self._work, self._release = prepare, work, release
        self._refusal = ""
        self._start_empty()
        _batchers.add(self)

    def _start_empty(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[Future[Sequence[R]], Sequence[T]] = {}
        self._began: float | None = None  # the batch that is running
        self._has_thread = self._is_closing = False
        self._crowd, self._crowd_due = 0, 0.0

    @property
    def busy_seconds(self) -> float:
        began = self._began
        return 0.0 if began is None else time.monotonic() - began

    @property
    def _is_busy(self) -> bool:
        return self._began is not None

    def call(self, items: Sequence[T], timeout: float | None = None) -> Sequence[R] | None:
        """None if time ran out. A lone caller with no time-out works in its own thread."""
        with self._changed:
            self._require_open()
            if is_alone := timeout is None and not (
                self._is_busy or self._waiting or self._linger()
            ):
                self._began = time.monotonic()
        if not is_alone:
            future = self.submit(items)
            try:
                with contextlib.suppress(TimeoutError):
                    future.exception(timeout)
            finally:
                future.cancel()
            return None if future.cancelled() else future.result()
        try:
            self._prepare()
            return self._work(items)
        finally:
            self._end_turn(calls=1)

    def submit(self, items: Sequence[T]) -> Future[Sequence[R]]:
        """Cancelling the future takes the call out of the queue."""
        future: Future[Sequence[R]] = Future()
        future.add_done_callback(self._forget)
        with self._changed:
            self._require_open()
            if not self._has_thread:
                threading.Thread(target=self._serve, name="pytest-judge", daemon=True).start()
                self._has_thread = True
            self._waiting[future] = items
            self._changed.notify_all()
        return future

    def close(self) -> None:
        """Never waits. Calls already made get their answers, and the last one releases."""
        with self._changed:
            if not self._refusal:
                self._refusal = "this checker is closed. Load it again."
                self._is_closing = True
                self._settle()

    def _after_fork(self) -> None:
        if self._is_busy:
            self._refusal = (
                "this process was forked in the middle of a check. Fork before the first check, "
                "or start processes with multiprocessing's spawn or forkserver."
            )
        self._start_empty()

    def _require_open(self) -> None:
        if self._refusal:
            raise JudgeError(self._refusal)

    def _linger(self) -> float:
        """How much longer the rest of the last crowd is waited for."""
        is_gathering = self._crowd > max(len(self._waiting), 1)
        return max(self._crowd_due - time.monotonic(), 0) if is_gathering else 0

    def _serve(self) -> None:
        # A model must not be freed under a batch that its callers have given up on.
        atexit.register(self._await_rest)
        try:
            while batch := self._begin_turn():
                self._take_turn(batch)
        finally:
            atexit.unregister(self._await_rest)

    def _begin_turn(self) -> list[_Call[T, R]]:
        with self._changed:
            while self._is_busy or not self._waiting or self._linger():
                if self._waiting:
                    self._changed.wait(None if self._is_busy else self._linger())
                elif self._refusal or not (self._changed.wait(_IDLE_SECONDS) or self._waiting):
                    self._has_thread = False
                    return []
            totals = itertools.accumulate(map(len, self._waiting.values()))
            fitting = max(sum(total <= MOST_JOINED for total in totals), 1)
            self._began = time.monotonic()
            return [(each, self._waiting.pop(each)) for each in list(self._waiting)[:fitting]]

    def _take_turn(self, batch: list[_Call[T, R]]) -> None:
        """A batch that fails is halved, until the failure is one caller's own."""
        parts, is_prepared = [batch], False
        while parts:
            calls = [(future, items) for future, items in parts.pop() if not future.cancelled()]
            failure = None
            try:
                if not is_prepared:
                    self._prepare()
                    is_prepared = True
                results = iter(self._work([item for _, items in calls for item in items]))
            except BaseException as error:
                if is_prepared and (half := len(calls) // 2):
                    parts += [calls[half:], calls[:half]]
                    continue
                failure = error
            if not parts:  # first, so that a caller with an answer finds this idle
                self._end_turn(len(batch))
            for future, items in calls:
                with contextlib.suppress(InvalidStateError):  # its caller has left
                    if failure:
                        future.set_exception(failure)
                    else:
                        future.set_result(list(itertools.islice(results, len(items))))

    def _end_turn(self, calls: int) -> None:
        with self._changed:
            linger = min(_LINGER_SHARE * self.busy_seconds, _LINGER_SECONDS)
            self._crowd, self._crowd_due = calls + len(self._waiting), time.monotonic() + linger
            self._began = None
            self._settle()

    def _forget(self, future: Future[Sequence[R]]) -> None:
        if future.cancelled():
            with self._changed:
                self._waiting.pop(future, None)
                self._settle()

    def _settle(self) -> None:
        self._changed.notify_all()
        if self._is_closing and not (self._is_busy or self._waiting):
            self._is_closing = False
            self._release()

    def _await_rest(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._is_busy, _EXIT_SECONDS)


_batchers: weakref.WeakSet[Batcher[Any, Any]] = weakref.WeakSet()


def _after_fork() -> None:
    for batcher in _batchers:
        batcher._after_fork()


if hasattr(os, "register_at_fork"):  # Windows cannot fork
    os.register_at_fork(after_in_child=_after_fork)
