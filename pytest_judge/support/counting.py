"""Things sorted into groups, and counted in words."""

from collections.abc import Callable, Hashable, Iterable, Sequence


def grouped[K: Hashable, V](values: Iterable[V], key: Callable[[V], K]) -> dict[K, list[V]]:
    groups: dict[K, list[V]] = {}
    for value in values:
        groups.setdefault(key(value), []).append(value)
    return groups


def common_length[V](first: Sequence[V], second: Sequence[V]) -> int:
    """How far two sequences start alike."""
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(share: float) -> str:
    """A share that the user chose, with all its digits."""
    return f"{share * 100:g}%"


def share_of(share: float) -> str:
    """A measured share, which reads as all or none only if it is."""
    if 0 < share < 1 and round(share * 100) in (0, 100):
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"
