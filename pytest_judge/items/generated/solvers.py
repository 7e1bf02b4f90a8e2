"""Solvers that never read the reference. A task that one of them can solve has a shortcut.

A solver rates each option, and picks at random among those that it rates highest.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from pytest_judge.records import Statement

Solver = Callable[[Sequence[Statement]], Sequence[float]]


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _first(options: Sequence[Statement]) -> list[float]:
    return [index == 0 for index in range(len(options))]


def _longest(options: Sequence[Statement]) -> list[float]:
    return [len(option.text) for option in options]


def _typical_wording(options: Sequence[Statement]) -> list[float]:
    uses = Counter(option.wording for option in options)
    return [uses[option.wording] for option in options]


def _typical_words(options: Sequence[Statement]) -> list[float]:
    """The mean number of options that use each of an option's words."""
    vocabularies = [set(words_in(option.text)) for option in options]
    uses = Counter(word for vocabulary in vocabularies for word in vocabulary)
    return [sum(uses[word] for word in each) / max(len(each), 1) for each in vocabularies]


def _consensus(options: Sequence[Statement]) -> list[float]:
    uses = Counter(fact for option in options for fact in option.facts.items())
    return [sum(uses[fact] for fact in option.facts.items()) for option in options]


def _opposite(solver: Solver) -> Solver:
    return lambda options: [-rating for rating in solver(options)]


SURFACE_SOLVERS: Mapping[str, Solver] = {
    "first": _first,
    "longest": _longest,
    "shortest": _opposite(_longest),
    "odd one out in wording": _opposite(_typical_wording),
    "most typical in wording": _typical_wording,
    "odd one out in words": _opposite(_typical_words),
}
# A fact with few values, or a swap, leaves these some edge whatever the generator does.
CONSENSUS_SOLVERS: Mapping[str, Solver] = {
    "agrees most with the rest": _consensus,
    "shares most words with the rest": _typical_words,
}


def expected_score(solver: Solver, options: Sequence[Statement], right: int) -> float:
    ratings = solver(options)
    best = max(ratings)
    return 1 / ratings.count(best) if ratings[right] == best else 0.0


def consensus_score(options: Sequence[Statement]) -> float:
    """The score for picking the option whose facts agree most with the rest. The first is right."""
    return expected_score(_consensus, options, 0)
