"""Judges with no model. A model that does no better than these is not worth its seconds."""

import re
from collections.abc import Sequence

from pytest_judge.items.english import FUNCTION_WORDS
from pytest_judge.items.relations import RELATIONS
from pytest_judge.items.values.exact import exact_spans
from pytest_judge.items.values.spans import (
    Meaning,
    Span,
    find_spans,
    implied,
    meanings,
    without_values,
)
from pytest_judge.records import RelationName

_STEM = 6  # letters that two forms of a word must share
_ENDING = re.compile(r"(?<=...)(?:ing|ed|e?s|e)$")


def always_pass(reference: str, text: str) -> bool:
    return True


def literal(reference: str, text: str, relation: RelationName = "same") -> bool:
    """Pass when the reference states each of the text's values, and for `same` the reverse too.

    It compares them by value and in any order, and reads nothing else: not names, nor "not".
    """
    in_reference, in_text = exact_spans(reference), exact_spans(text)
    if RELATIONS[relation].needs_every_fact:
        return _restates(in_reference, in_text) and _restates(in_text, in_reference)
    return not _unstated(in_text, implied(in_reference))


def new_words(reference: str, text: str, question: str = "") -> float:
    """Falls with each distinct word or value of the text that neither of the others has."""
    known = f"{reference}\n{question}"
    new_values = _unstated(find_spans(text), implied(find_spans(known)))
    count = len(_stems(text) - _stems(known)) + len({span.meanings for span in new_values})
    # Over one half for up to three, and short of 1 for none, so that its log odds are finite.
    return 4 / (4.5 + count)


def _restates(spans: list[Span], others: list[Span]) -> bool:
    has_years = any(span.kind == "year" for span in spans)  # a date may go without its year
    return all(span.kind == "year" and not has_years for span in _unstated(others, meanings(spans)))


def _unstated(spans: Sequence[Span], stated: set[Meaning]) -> list[Span]:
    return [span for span in spans if span.kind != "word" and stated.isdisjoint(span.meanings)]


def _stems(text: str) -> set[str]:
    """Those of its content words, apart from its values."""
    rest = without_values(text, find_spans(text))
    found = set(re.findall(r"[^\W\d_]+", rest.casefold())) - FUNCTION_WORDS
    return {_ENDING.sub("", word)[:_STEM] for word in found}
