"""Splits the items of a certification between calibration and the test."""

import itertools
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_judge.certification.evidence import LABELS
from pytest_judge.certification.promises import Promise
from pytest_judge.certification.trial import Fresh
from pytest_judge.questions.plans import task_item
from pytest_judge.questions.tasks import Task
from pytest_judge.records import Item, Label
from pytest_judge.support.counting import grouped

# A topic has run out of references when this many in a row are repeats.
_REPEATS = 200


@dataclass(frozen=True)
class Supply:
    calibration: Sequence[Item]  # PASS and FAIL in turn
    fresh: Mapping[Label, Fresh]
    references: int | None  # their number, if they are too few to speak for others


def split(items: Sequence[Item], promise: Promise, seed: int, most_calibration: int) -> Supply:
    """By reference if that leaves a test that a good judge can pass, and otherwise by row.

    Only the numbers of rows decide which, so nothing that a judge does can.
    """
    by_reference = _split(items, lambda item: item.reference_group, seed, most_calibration)
    by_row = _split(items, lambda item: item.copy_group, seed, most_calibration)
    references = len({item.reference_group for item in items})

    def will_do(label: Label) -> bool:
        fresh, least = by_reference.fresh[label], promise.least_texts(label)
        return (
            fresh.largest == by_row.fresh[label].largest or fresh.texts >= 2 * least * fresh.largest
        )

    if all(map(will_do, LABELS)):
        return by_reference
    return Supply(by_row.calibration, by_row.fresh, references)


def _split(items: Sequence[Item], key: Callable[[Item], int], seed: int, most: int) -> Supply:
    rng = random.Random(f"{seed}/certification")
    groups = list(grouped(items, key).values())
    rng.shuffle(groups)

    # Calibration takes `most` of each label, but leaves two thirds of the groups for the test.
    taken: dict[Label, list[Item]] = {label: [] for label in LABELS}
    used = 0
    while used < len(groups) // 3 and min(map(len, taken.values())) < most:
        for item in groups[used]:
            taken[item.label].append(item)
        used += 1
    in_turn = itertools.zip_longest(
        *(rng.sample(own, min(most, len(own))) for own in taken.values())
    )

    sizes = Counter((item.label, key(item)) for item in items)
    fresh = {
        label: Fresh(
            [unit for group in groups[used:] if (unit := [i for i in group if i.label == label])],
            largest=max((size for (own, _), size in sizes.items() if own == label), default=1),
            shares_units=len(sizes) > len(groups),
        )
        for label in LABELS
    }
    return Supply([item for pair in in_turn for item in pair if item], fresh, None)


def generated(task: Task, seed: int) -> Iterator[Item]:
    """Each on a reference of its own, and drawn at random, as the test assumes."""
    rng = random.Random(f"{seed}/certification")
    seen = {example.reference for example in task.prompt.examples}
    for parity in itertools.cycle((0, 1)):
        draws = (task_item(task, seed, 2 * rng.randrange(10**8) + parity) for _ in range(_REPEATS))
        item = next((each for each in draws if each.reference not in seen), None)
        if item is None:
            return
        seen.add(item.reference)
        yield item
