"""Make a wrong text out of a good one by changing or adding exactly one fact."""

import itertools
import random
from collections.abc import Callable, Iterator, Mapping

from pytest_judge.items.mutations.claim_edits import additions, name_swaps, negations
from pytest_judge.items.mutations.value_edits import value_edits
from pytest_judge.items.mutations.word_edits import name_edits, word_edits
from pytest_judge.items.relations import RELATIONS
from pytest_judge.records import Change, RelationName

_FAMILIES: Mapping[str, Callable[[str, str, random.Random], Iterator[tuple[str, Change]]]] = {
    "value": value_edits,
    "name": name_edits,
    "word": word_edits,
    "swap": name_swaps,
    "negation": negations,
    "addition": additions,
}


def mutate(
    text: str, reference: str, rng: random.Random, relation: RelationName = "same"
) -> tuple[str, Change] | None:
    """Make `text` wrong about `reference` in one place. None when no change is certain to."""
    weights = RELATIONS[relation].mutations
    # A weighted shuffle: each family is first in proportion to its weight.
    first, *others = sorted(weights, key=lambda name: rng.expovariate(weights[name]))
    # An addition always succeeds, so as a last resort it would make most of the wrong texts.
    for family in (first, *(name for name in others if name != "addition")):
        if edit := next(_FAMILIES[family](text, reference, rng), None):
            return edit
    return None


def decoys(reference: str, text: str, relation: RelationName = "same") -> tuple[str, ...]:
    """Up to two texts that are wrong about `reference`, whether or not `text` is.

    Each is the reference with one fact changed. Where a text may say less, it is `text` with one
    changed, since the reference may be pages long.
    """
    whole = RELATIONS[relation].needs_every_fact
    source, other = (reference, text) if whole else (text, reference)
    # Seeded by the reference alone, so that a good and a wrong text meet the same alternatives.
    rng = random.Random(reference.encode(errors="replace"))
    edits = itertools.chain(
        value_edits(source, reference, rng, avoiding=text),
        name_swaps(source, other, rng, verbatim=True),
        negations(source, other, rng),
    )
    altered: list[str] = []
    for copy, _ in edits:
        if copy != text and copy not in altered:
            altered.append(copy)
        if len(altered) == 2:
            break
    return tuple(altered)
