"""An occasional line on how far a long job has come."""

import time
from collections.abc import Callable

Say = Callable[[str], None]

FIRST_PAUSE = 15.0
LONGEST_PAUSE = 120.0
SETTLED = 24


def say_nothing(_line: str) -> None:
    pass


class Progress:
    def __init__(self, say: Say) -> None:
        self._say = say
        self._began = self._last = time.monotonic()
        self._pause = FIRST_PAUSE

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._last >= self._pause

    def update(self, status: str, done: int, left: int) -> None:
        # The first few pay for the load and for the whole first batch, so they predict little.
        if done >= max(min(SETTLED, (done + left) // 4), 1) and left and self.is_due:
            now = time.monotonic()
            self._say(f"{status}, about {duration((now - self._began) / done * left)} left")
            self._last, self._pause = now, min(2 * self._pause, LONGEST_PAUSE)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
