"""A source, and for each claim the passage of it that the model reads."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pytest_judge.engines.classifier.words import neighbours, points_back, sentences, terms

_CANDIDATES = 48
_ONCE_FOUND = 0.3  # what is left of a word's weight once the passage holds it
_NEIGHBOUR = 0.01  # less than any word's weight: spare room goes to the context

type Count = Callable[[str], int]


class Novelty(NamedTuple):
    """How far a claim's wording is from its source's."""

    words: int
    new_words: int
    new_numbers: int
    new_neighbours: int  # words of the source that only the claim puts together, as a swap does


class SourceText:
    def __init__(self, text: str, count: Count, longest: int) -> None:
        self._text = text
        self._pieces = [
            piece for sentence in sentences(text) for piece in _windows(sentence, count, longest)
        ]
        self._sizes = [count(f" {piece}") for piece in self._pieces]
        self._size = count(text)
        self._neighbours = neighbours(text)
        self._terms = [terms(piece) for piece in self._pieces]
        self._places: dict[str, list[int]] = defaultdict(list)
        for at, found in enumerate(self._terms):
            for term in found:
                self._places[term].append(at)

    def novelty(self, claim: str, known: frozenset[str]) -> Novelty:
        words = terms(claim)
        new = [term for term in words - known if term not in self._places]
        joined = neighbours(claim) - self._neighbours
        return Novelty(
            words=len(words),
            new_words=len(new),
            new_numbers=sum(term[0].isdigit() for term in new),
            new_neighbours=sum(a in self._places and b in self._places for a, b in joined),
        )

    def passage(self, claim: str, tokens: int) -> str:
        """The whole source if it fits, or else the sentences that best cover the claim's words."""
        if self._size <= tokens or not self._pieces:
            return self._text
        weights = {
            term: math.log1p(len(self._pieces) / len(self._places[term]))
            for term in sorted(terms(claim))
            if term in self._places
        }
        candidates = set(self._likeliest(weights)) or {0}
        chosen: set[int] = set()

        def gain(at: int) -> tuple[float, int]:
            shared = math.fsum(weights[term] for term in self._terms[at] & weights.keys())
            return shared + _NEIGHBOUR * (at - 1 in chosen or at + 1 in chosen), -at

        while candidates:
            best = max(candidates, key=gain)
            candidates.remove(best)
            added = self._with_antecedent(best) - chosen
            if chosen and sum(self._sizes[at] for at in chosen | added) > tokens:
                continue
            chosen |= added
            for term in weights.keys() & {term for at in added for term in self._terms[at]}:
                weights[term] *= _ONCE_FOUND
            around = {near for at in added for near in (at - 1, at + 1)}
            candidates = (
                candidates | {at for at in around if 0 <= at < len(self._pieces)}
            ) - chosen
        return " ".join(self._pieces[at] for at in sorted(chosen))

    def _likeliest(self, weights: dict[str, float]) -> list[int]:
        shared: dict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            for at in self._places[term]:
                shared[at] += weight
        return heapq.nlargest(_CANDIDATES, shared, key=lambda at: (shared[at], -at))

    def _with_antecedent(self, at: int) -> set[int]:
        """After a gap, "He resigned" would be read as said of whoever was named last."""
        return {at - 1, at} if at and points_back(self._pieces[at]) else {at}


def _windows(sentence: str, count: Count, longest: int) -> Iterator[str]:
    """The sentence, or overlapping runs of its words if it is too long."""
    if count(sentence) <= longest:
        yield sentence
        return
    window: list[tuple[str, int]] = []
    size = 0
    for word in re.findall(r"\s*\S{1,40}", sentence):
        tokens = count(word)
        if window and size + tokens > longest:
            yield "".join(each for each, _ in window).strip()
            while size > longest // 4:
                size -= window.pop(0)[1]
        window.append((word, tokens))
        size += tokens
    yield "".join(each for each, _ in window).strip()
