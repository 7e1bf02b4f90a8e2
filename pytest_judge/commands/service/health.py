"""Whether the checker may be asked: its probes passed at the start, and since its last failure."""

import contextlib
import sys
import threading
import time
from collections.abc import Callable

from pytest_judge.checker import Checker
from pytest_judge.support.printing import printable

_SECONDS_BETWEEN_PROBES = 2.0


class Health:
    def __init__(self, checker: Checker, timeout: float) -> None:
        self.first_error: Exception | None = None
        self._checker, self._timeout = checker, timeout
        self._in_doubt = threading.Event()
        self._has_passed = self._is_over = False

    def is_ready(self) -> bool:
        """Behind a batch that has outlasted the time-out, every check would be UNSURE."""
        if self._has_passed and self._checker.busy_seconds > self._timeout:
            self._has_passed = False
            say(f"not ready: the judge has not answered in {self._timeout:g} s (--timeout)")
            self._in_doubt.set()
        return self._has_passed

    def watch(self, give_up: Callable[[], object]) -> None:
        """`give_up` is called if the checker never becomes ready."""
        threading.Thread(target=self._watch, args=(give_up,), daemon=True).start()

    def doubt(self, error: BaseException) -> None:
        # Only its kind: the message may quote the text. The probes' own errors are safe to show.
        say(f"a check failed with {type(error.__cause__ or error).__name__}")
        self._in_doubt.set()

    def end(self) -> None:
        self._is_over = True
        self._in_doubt.set()

    def _watch(self, give_up: Callable[[], object]) -> None:
        if error := self._probe():
            self.first_error = error
            give_up()
            return
        while (not self._has_passed or self._in_doubt.wait()) and not self._is_over:
            self._in_doubt.clear()
            was_ready = self._has_passed
            if (error := self._probe()) and was_ready:
                say(f"not ready: {error}")
            time.sleep(_SECONDS_BETWEEN_PROBES)

    def _probe(self) -> Exception | None:
        try:
            self._checker.warm_up()
        except Exception as error:
            self._has_passed = False
            return error
        if not self._has_passed:
            self._has_passed = True
            say("ready")
        return None


def say(message: str) -> None:
    with contextlib.suppress(OSError):  # a log on a full disk must not stop the checks
        print(printable(f"pytest-judge: {message}"), file=sys.stderr, flush=True)
