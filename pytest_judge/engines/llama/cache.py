"""Who holds which part of llama.cpp's cache."""

from dataclasses import dataclass, replace

from pytest_judge.engines.llama.binding import Context, Model, Shape

KEPT_PREFIXES = 4


@dataclass(eq=False)
class Prefix:
    """A computed prefix that sequences fork from."""

    sequence: int | None  # None once it has been given up to make room
    length: int
    cells: dict[object, int]  # its segments' sizes, so that shared cells count once
    waiting: int = 0  # branches that have yet to fork from it


class Cache:
    """Hands out sequence ids, and keeps the latest shared prefixes computed between calls."""

    def __init__(self, model: Model, shape: Shape) -> None:
        self.model = model
        self.shape = shape
        self.context = Context(model, shape)
        self.kept: dict[tuple[int, ...], Prefix] = {}
        self.free: list[int] = []
        self.clear()

    @property
    def is_lost(self) -> bool:
        """Growing failed after the old context was freed."""
        return not self.context.close.alive

    def clear(self) -> None:
        self.context.clear()
        self.kept.clear()
        self.free = list(reversed(range(self.shape.sequences)))

    def grow(self, cells: int) -> None:
        """Start again with more room. The old cache goes first, so that two never add up."""
        self.context.close()
        self.shape = replace(self.shape, cells=cells)
        self.context = Context(self.model, self.shape)
        self.clear()

    def start(self, prefix: Prefix | None) -> int:
        """A sequence that holds `prefix`, or nothing. The last branch takes over its sequence."""
        if prefix is None or prefix.sequence is None:
            return self.free.pop()
        prefix.waiting -= 1
        if not self._is_needed(prefix):
            sequence, prefix.sequence = prefix.sequence, None
            return sequence
        sequence = self.free.pop()
        self.context.fork(prefix.sequence, sequence)
        return sequence

    def release(self, sequence: int) -> None:
        self.context.drop(sequence)
        self.free.append(sequence)

    def recall(self, prompt: list[int]) -> Prefix | None:
        """The longest kept prefix of a prompt. Each one that fits becomes the latest."""
        fitting = sorted((key for key in self.kept if tuple(prompt[: len(key)]) == key), key=len)
        for key in reversed(fitting):
            self.kept[key] = self.kept.pop(key)
        return self.kept[fitting[-1]] if fitting else None

    def keep(self, tokens: tuple[int, ...], prefix: Prefix) -> None:
        self.kept.setdefault(tokens, prefix)
        if len(self.kept) > KEPT_PREFIXES:
            oldest = self.kept.pop(next(iter(self.kept)))
            if not oldest.waiting:
                self.give_up(oldest)

    def give_up(self, prefix: Prefix) -> None:
        assert prefix.sequence is not None
        self.release(prefix.sequence)
        prefix.sequence = None
        self.kept = {tokens: each for tokens, each in self.kept.items() if each is not prefix}

    def _is_needed(self, prefix: Prefix) -> bool:
        return prefix.waiting > 0 or prefix in self.kept.values()
