"""The items of a certification: one of each label for a reference, and on one side only."""

import itertools
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pytest_judge.certification.certificate import Data
from pytest_judge.certification.promise import LABELS
from pytest_judge.questions.plans import task_item, task_pairs
from pytest_judge.questions.tasks import Task
from pytest_judge.records import Item, Label

CALIBRATION = 100  # items of each label
# A topic has run out of references when this many in a row are repeats.
_REPEATS = 200


@dataclass(frozen=True)
class Supply:
    calibration: tuple[Item, ...]  # PASS and FAIL in turn
    fresh: Mapping[Label, list[Item]]
    data: Data


def gather(task: Task, seed: int, budget: int) -> Supply:
    rng = random.Random(f"{seed}/certification")
    if task.data:
        pairs = task_pairs(task, seed)
        groups = _by_reference(pairs.items, rng)
        source = pairs.items[0].source if pairs.items else "labelled"
        data = Data(source=source, name=task.data.name, sha256=pairs.sha256, seed=seed)
    else:
        count = 2 * (CALIBRATION + max(budget, 2 * CALIBRATION))
        groups = [[item] for item in itertools.islice(_generated(task, seed, rng), count)]
        topics = ", ".join(topic.name for topic in task.all_topics)
        data = Data(source="generated", name=topics, seed=seed)

    # Calibration takes what it needs, but leaves two thirds of the references for the test.
    taken: dict[Label, list[Item]] = {label: [] for label in LABELS}
    used = 0
    while used < len(groups) // 3 and min(map(len, taken.values())) < CALIBRATION:
        for item in groups[used]:
            taken[item.label].append(item)
        used += 1
    in_turn = itertools.zip_longest(*(items[:CALIBRATION] for items in taken.values()))
    rest = [item for group in groups[used:] for item in group]
    return Supply(
        tuple(item for pair in in_turn for item in pair if item),
        {label: [item for item in rest if item.label == label] for label in LABELS},
        data,
    )


def _by_reference(items: tuple[Item, ...], rng: random.Random) -> list[list[Item]]:
    """The references in random order, each with one random row of each label that it has."""
    groups: dict[str, dict[Label, Item]] = {}
    for item in rng.sample(items, len(items)):
        reference = " ".join(item.reference.casefold().split())
        groups.setdefault(reference, {}).setdefault(item.label, item)
    # Shuffled again, or references with many rows would come first.
    return [list(group.values()) for group in rng.sample(list(groups.values()), len(groups))]


def _generated(task: Task, seed: int, rng: random.Random) -> Iterator[Item]:
    """Drawn at random, as the test assumes, and not level by level."""
    seen = {example.reference for example in task.prompt.examples}
    for parity in itertools.cycle((0, 1)):
        draws = (task_item(task, seed, 2 * rng.randrange(10**8) + parity) for _ in range(_REPEATS))
        item = next((each for each in draws if each.reference not in seen), None)
        if item is None:
            return
        seen.add(item.reference)
        yield item
