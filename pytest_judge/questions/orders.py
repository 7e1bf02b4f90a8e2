"""Option orders: random, yet balanced, so that a letter habit scores as chance."""

import random
from dataclasses import dataclass
from string import ascii_uppercase


@dataclass(frozen=True)
class Turn:
    """All that an option order depends on."""

    seed: str
    slot: int  # the item's place among those of its level and label
    offset: int = 0  # 1 for FAIL items, so that an odd number of each label still balances
    run: int = 1
    fixed: bool = False  # the plain rotation that shuffling is compared with


def letters(count: int, turn: Turn) -> list[str]:
    """The letter of each of `count` options.

    Within each block of `count` items, the first option stands at every letter once, and so does
    the second, wherever the first is. Both move with each run: two options go X, Y, X.
    """
    if turn.fixed:
        start = 2 * turn.slot + turn.offset if count > 2 else turn.slot + turn.offset
        return [ascii_uppercase[(start + index) % count] for index in range(count)]

    block, place = divmod(turn.slot, count)
    rng = random.Random(f"{turn.seed}/{block}")
    firsts = rng.sample(ascii_uppercase[:count], count)
    seconds = _deranged(firsts, rng)
    # Steps of two spread a block that is only partly used evenly over three runs.
    steps = [*range(0, count, 2), *range(1, count, 2)]
    index = (place + turn.offset + steps[(turn.run - 1) % count]) % count

    placed = [firsts[index], seconds[index]]
    rest = [letter for letter in ascii_uppercase[:count] if letter not in placed]
    random.Random(f"{turn.seed}/{turn.slot}/{turn.offset}/{turn.run}").shuffle(rest)
    return placed + rest


def _deranged(order: list[str], rng: random.Random) -> list[str]:
    while True:
        other = rng.sample(order, len(order))
        if all(a != b for a, b in zip(order, other, strict=True)):
            return other
