"""How much memory this process may use, at most. Unlike the free memory, it holds still."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

lazy import psutil

_MEMBERSHIPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def memory_limit() -> int:
    limits = [psutil.virtual_memory().total]
    if sys.platform == "linux":
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
        for file in _limit_files():
            with contextlib.suppress(OSError, ValueError):  # no such group, or "max"
                limits.append(int(file.read_text()))
    return min(limit for limit in limits if limit > 0)


def _limit_files() -> Iterator[Path]:
    """Of this process's control groups and all above them. A container sees its own as the root."""
    with contextlib.suppress(OSError):
        for line in _MEMBERSHIPS.read_text().splitlines():
            _, controllers, place = line.split(":", 2)
            group = PurePosixPath(place.lstrip("/"))
            for each in (group, *group.parents):
                if not controllers:
                    yield from (_GROUPS / each / name for name in ("memory.max", "memory.high"))
                elif "memory" in controllers.split(","):
                    yield _GROUPS / controllers / each / "memory.limit_in_bytes"
