"""Judges with no model. A model that does no better than these is not worth its seconds."""

from pytest_judge.items.mutations.spans import Span, find_spans, meanings


def always_pass(reference: str, text: str) -> bool:
    return True


def literal(reference: str, text: str) -> bool:
    """Pass when both state the same numbers, units, dates, times, weekdays, IDs and file names.

    It compares them by value and in any order, and reads nothing else: not names, nor "not".
    """
    in_reference, in_text = find_spans(reference), find_spans(text)
    return _covers(in_reference, in_text) and _covers(in_text, in_reference)


def _covers(spans: list[Span], others: list[Span]) -> bool:
    stated = meanings(spans)
    has_years = any(span.kind == "year" for span in spans)  # a date may go without its year
    return all(
        not stated.isdisjoint(other.meanings) or (other.kind == "year" and not has_years)
        for other in others
    )
