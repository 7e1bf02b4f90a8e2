"""Make a wrong text out of a good one by changing exactly one fact."""

import itertools
import random
from collections.abc import Callable, Iterator

from pytest_judge.items.mutations.claim_edits import name_swaps, negations
from pytest_judge.items.mutations.value_edits import value_edits
from pytest_judge.records import Change

_Edits = Callable[[str, str, random.Random], Iterator[tuple[str, Change]]]

# Most sentences can be negated. Were that done as often as it can be, "not" would give the label
# away, so it comes first in only one of these orders.
_ORDERS: tuple[tuple[_Edits, ...], ...] = (
    *[(value_edits, name_swaps, negations)] * 6,
    *[(name_swaps, value_edits, negations)] * 3,
    (negations, value_edits, name_swaps),
)


def mutate(text: str, reference: str, rng: random.Random) -> tuple[str, Change] | None:
    """Change one thing in `text` that `reference` also states. None when nothing is certain."""
    for edits in rng.choice(_ORDERS):
        if edit := next(edits(text, reference, rng), None):
            return edit
    return None


def altered_references(reference: str, text: str) -> tuple[str, ...]:
    """Up to two copies of `reference`, each with one fact changed, and not to what `text` says."""
    # Seeded by the reference alone, so that a good and a wrong text meet the same alternatives.
    rng = random.Random(reference.encode(errors="replace"))
    edits = itertools.chain(
        value_edits(reference, reference, rng, avoiding=text),
        name_swaps(reference, text, rng, verbatim=True),
        negations(reference, text, rng),
    )
    altered: list[str] = []
    for copy, _ in edits:
        if copy != text and copy not in altered:
            altered.append(copy)
        if len(altered) == 2:
            break
    return tuple(altered)
