"""Reading whether a reply gives a value, however it spells it."""

import re
from collections.abc import Iterable, Sequence

from pytest_judge.errors import JudgeError
from pytest_judge.graders.sentences import DOUBT, NEGATION, name_pattern, sentences, spaced
from pytest_judge.items.english import MONTHS
from pytest_judge.items.values.exact import as_code
from pytest_judge.items.values.spans import Span, find_spans, implied, meanings, without_values
from pytest_judge.records import Reading
from pytest_judge.support.counting import grouped

ANOTHER_VALUE = "another value"

# Its dot ends no sentence.
_SHORT_MONTH = re.compile(rf"\b({'|'.join(month[:3] for month in MONTHS)}|sept)\.(?=\s\d)", re.I)
_SUBSTANCE = re.compile(r"[^\s.,:;'\"()-]+")
_FILLERS = frozenset({"at", "on", "the", "of"})
_VAGUE = re.compile(
    r"\b(?:or\b|sorry|(?:more|less|fewer) than|at (?:least|most)|(?:before|after|under|over) \d)"
)

Parts = dict[str, list[Span]]  # the distinct values of each kind, in order


def read_value(
    reply: str,
    *,
    cut_off: bool = False,
    expected: str,
    aliases: Sequence[str] = (),
    rivals: Sequence[str] = (),
) -> Reading:
    """Read `expected` if the reply gives it or an alias, and "another value" if it gives another.

    Dates, times, weekdays, sizes, IDs and amounts are compared by meaning. Words are compared
    whole, and only `rivals` can tell which other words would be an answer.
    """
    said = sentences(_SHORT_MONTH.sub(r"\1", reply), cut_off=cut_off)
    readings = [_read_spelling(said, spelling, expected) for spelling in (expected, *aliases)]
    reading = next((each for each in readings if each.answer == expected), readings[0])
    # The longest name wins where they overlap: "New York" does not also say "York".
    names = name_pattern([expected, *aliases, *rivals])
    named = {spaced(name) for sentence in said for name in names.findall(sentence)}
    rival = next((each for each in rivals if spaced(each) in named), None)
    if rival is None:
        return reading
    if len(named) == 1 and _read_spelling(said, rival, rival).answer == rival:
        return Reading(ANOTHER_VALUE, f"gives {rival!r}, not {expected!r}")
    return Reading(None, f"names {rival!r}, but not as its one answer")


def _read_spelling(said: list[str], spelling: str, answer: str) -> Reading:
    text = " ".join(sentences(_SHORT_MONTH.sub(r"\1", spelling)))
    if not _SUBSTANCE.search(text):
        raise JudgeError(f"{spelling!r} is no value to look for. Give words, a number or a date.")
    wanted, phrase = _parts([text]), name_pattern([text.rstrip(".")])
    relevant = [
        sentence
        for sentence in dict.fromkeys(said)
        if (_parts([sentence]).keys() & wanted if wanted else phrase.search(sentence))
    ]
    given = "\n".join(relevant)
    masked = phrase.sub("0", given)  # the value itself may hold a "not" or an "or"
    if any(pattern.search(masked) for pattern in (NEGATION, DOUBT, _VAGUE)):
        return Reading(None, "denies or doubts the value that it names")
    if difference := _difference(_parts(relevant), wanted):
        return difference
    if not relevant or (wanted and not _words(text) <= _words(given)):
        return Reading(None, f"does not say {spelling!r}")
    return Reading(answer, f"gives {spelling!r}")


def _difference(given: Parts, wanted: Parts) -> Reading | None:
    for kind, values in wanted.items():
        if len(given.get(kind, ())) > len(values):
            return Reading(None, f"gives more than one {kind}")
    for kind, values in wanted.items():
        found = given.get(kind, [])
        agreements = list(map(_agreement, found, values, strict=False))
        if len(found) < len(values) or None in agreements:
            return Reading(None, f"gives no unambiguous {kind}")
        if not all(agreements):
            other, right = (", ".join(span.written for span in each) for each in (found, values))
            return Reading(ANOTHER_VALUE, f"gives the {kind} {other[:60]}, not {right}")
    return None


def _agreement(given: Span, wanted: Span) -> bool | None:
    """None where the reply leaves it open: 75 for 75 kg, or 05/06/2026, which is two dates."""
    if given.written == wanted.written:
        return True
    if given.kind == "date" and len(given.meanings) > 1:
        return None
    if given.kind == "time":  # 6:00 is 06:00
        return given.meanings[0] == wanted.meanings[0]
    if implied([given]) & meanings([wanted]):
        return True
    return None if meanings([given]) & implied([wanted]) else False


def _parts(said: Iterable[str]) -> Parts:
    distinct = {(span.kind, span.meanings[0]): span for each in said for span in _values(each)}
    return grouped(distinct.values(), lambda span: span.kind)


def _values(sentence: str) -> list[Span]:
    # Brackets are no minus here, since models put them around any answer.
    return [as_code(span) for span in find_spans(sentence) if span.kind != "word"]


def _words(sentence: str) -> set[str]:
    """What is left beside the values, such as the "row" of "row 3"."""
    return set(_SUBSTANCE.findall(without_values(sentence, _values(sentence)))) - _FILLERS
