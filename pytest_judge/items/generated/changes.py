"""Draws an item's fact values, and the change that makes each wrong option wrong.

The options all vary the same fact, and the right value is as likely to be any one of them. If the
wrong values were derived from the right one, it would be the one in the middle, and could be found
without reading the reference.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from random import Random

from pytest_judge.items.generated.facts import Kind, Trap, Value
from pytest_judge.items.generated.topics import LIST_LENGTHS, Topic

SWAPPED = "swapped"
LEFT_OUT = "left out"
ADDED = "added"
_PAIR_DRAWS = 100

Values = Mapping[str, tuple[Value, ...]]  # each fact's entries: one, unless it is a list


@dataclass(frozen=True)
class Edit:
    """The right values with one entry changed. None stands for no entry."""

    values: Values
    fact: str
    kind: str
    before: Value
    after: Value


@dataclass(frozen=True)
class DrawnValues:
    right: Values
    edits: Sequence[Edit]  # at level 3, the first is the trap
    spellings: Mapping[Kind, int] = field(default_factory=dict)  # the reference's, for a trap


def draw_values(
    topic: Topic, rng: Random, *, wrong: int, traps: bool, only: str | None, omissions: bool
) -> DrawnValues:
    """The right values and `wrong` edits of them. With `only`, each lacks an entry of that list.

    `omissions` says whether leaving an entry out makes a text wrong.
    """
    values: dict[str, tuple[Value, ...]] = {}
    for name, fact in topic.facts.items():
        count = rng.choice(LIST_LENGTHS) if fact.several else 1
        values[name] = _fresh(rng, fact.source.values, count, _taken(topic, values, fact.source))
    names = [only] if only else list(topic.facts)
    if traps and (choices := _traps(topic, names, omissions)):
        name, trap = rng.choice(choices)
        if trap == LEFT_OUT:
            return _draw_left_out(topic, rng, values, name, wrong, may_add=not only)
        if not isinstance(trap, Trap):
            return _draw_swap(topic, rng, values, wrong)
        if draw := _draw_pairs(topic, rng, values, name, trap, wrong):
            return draw
    enough = [name for name in names if topic.spare_values[name] >= wrong]
    name = rng.choice(enough or [name for name in names if topic.spare_values[name]])
    edits = _plain_edits(topic, rng, values, name, rng.choice(values[name]), wrong)
    return _topped_up(topic, rng, values, edits, wrong)


def _traps(topic: Topic, names: Sequence[str], omissions: bool) -> list[tuple[str, Trap | str]]:
    traps: list[tuple[str, Trap | str]] = []
    for name in names:
        traps += [(name, trap) for trap in topic.facts[name].source.traps]
        if topic.facts[name].several and omissions:
            traps.append((name, LEFT_OUT))
        if name in topic.swap[:1]:
            traps.append((name, SWAPPED))
    return traps


def _draw_pairs(
    topic: Topic, rng: Random, values: Values, name: str, trap: Trap, wrong: int
) -> DrawnValues | None:
    """Every option has a near twin, so that having one does not mark the right option.

    None if the topic's other facts have taken too many of the kind's values.
    """
    kind = topic.facts[name].source
    replaced = rng.choice(values[name])
    taken = _taken(topic, values, kind) - {replaced}
    twins: list[Value] = []
    for _ in range(_PAIR_DRAWS):
        pair = trap.pair(rng)
        if taken.isdisjoint(pair):
            taken.update(pair)
            twins += rng.sample(pair, 2)
        if len(twins) > wrong:
            break
    else:
        return None
    entry, twin, *others = twins
    right = _with(values, name, replaced, entry)
    edits = [_edit(right, name, trap.name, entry, twin)]
    edits += [_edit(right, name, f"other {kind.noun}", entry, other) for other in others]
    return DrawnValues(
        right, edits[:wrong], {kind: trap.spelling(entry, twin)} if trap.spelling else {}
    )


def _draw_left_out(
    topic: Topic, rng: Random, values: Values, name: str, wrong: int, *, may_add: bool
) -> DrawnValues:
    """One option has a shorter list. It is the right one as often as any other option is."""
    entry = rng.choice(values[name])
    edits = _plain_edits(topic, rng, values, name, entry, wrong - 1)
    short = _edit(values, name, LEFT_OUT, entry, None)
    if may_add and rng.randrange(wrong + 1) == 0:
        longer = [(values, entry), *((edit.values, edit.after) for edit in edits)]
        added = [Edit(each, name, ADDED, None, extra) for each, extra in longer]
        return _topped_up(topic, rng, short.values, added, wrong)
    return _topped_up(topic, rng, values, [short, *edits], wrong)


def _draw_swap(topic: Topic, rng: Random, values: Values, wrong: int) -> DrawnValues:
    first, second = topic.swap
    swapped = {**values, first: values[second], second: values[first]}
    swap = Edit(swapped, first, SWAPPED, values[first][0], values[second][0])
    name = rng.choice(topic.swap)
    edits = _plain_edits(topic, rng, values, name, values[name][0], wrong - 1)
    return _topped_up(topic, rng, values, [swap, *edits], wrong)


def _topped_up(
    topic: Topic, rng: Random, right: Values, edits: list[Edit], wrong: int
) -> DrawnValues:
    """Change other facts too, if the chosen one ran out of values."""

    def others() -> Iterator[Edit]:
        for name in rng.sample(list(topic.facts), len(topic.facts)):
            if name != edits[-1].fact:
                yield from _plain_edits(topic, rng, right, name, rng.choice(right[name]), wrong)

    return DrawnValues(right, list(islice(chain(edits, others()), wrong)))


def _plain_edits(
    topic: Topic, rng: Random, values: Values, name: str, entry: Value, most: int
) -> list[Edit]:
    kind = topic.facts[name].source
    pool = kind.values
    if kind.stretch:
        start = pool.index(entry) // kind.stretch * kind.stretch
        pool = pool[start : start + kind.stretch]
    others = _fresh(rng, pool, most, _taken(topic, values, kind))
    return [_edit(values, name, f"other {kind.noun}", entry, other) for other in others]


def _edit(values: Values, name: str, kind: str, before: Value, after: Value) -> Edit:
    return Edit(_with(values, name, before, after), name, kind, before, after)


def _with(values: Values, name: str, before: Value, after: Value) -> Values:
    entries = (after if entry == before else entry for entry in values[name])
    return {**values, name: tuple(entry for entry in entries if entry is not None)}


def _taken(topic: Topic, values: Values, kind: Kind) -> set[Value]:
    return {entry for name in values if topic.facts[name].source is kind for entry in values[name]}


def _fresh(rng: Random, pool: Sequence[Value], most: int, taken: set[Value]) -> tuple[Value, ...]:
    drawn = rng.sample(pool, min(len(pool), most + len(taken)))
    return tuple(value for value in drawn if value not in taken)[:most]
