"""Reading whether a reply gives a value, however it spells it."""

import re
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from pytest_judge.errors import JudgeError
from pytest_judge.graders.claims import DOUBT, NEGATION, any_of, sentences
from pytest_judge.records import Reading

ANOTHER_VALUE = "another value"

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
# The pattern only finds a part of a value. What a date or a time means is for dateutil to say.
_PART = re.compile(
    r"(?<![\w.])(?:"
    rf"(?P<date>\d{{4}}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}"
    rf"|(?:{_DAY}(?: of)?[ -]{_MONTH}|{_MONTH} {_DAY})(?:,?[ -]\d{{4}})?)"
    r"|(?P<time>\d\d?(?:[:.]\d\d){0,2} ?[ap]m|\d\d?(?::\d\d){1,2})"
    r"|(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri)"
    r"|(?P<size>\d+ ?(?:[x×]|by) ?\d+(?:px)?)"
    r"|(?P<number>-?(?>\d+(?:,\d{3}(?!\d))*(?:\.\d+)?))"
    r")(?!\w)"
)
_RESPELLINGS = (
    (re.compile(r"(?<=[\d ][ap])\.m\b"), "m"),
    (re.compile(r"(?<=-\d\d)t(?=\d\d:)"), " "),  # the T of an ISO timestamp
    (re.compile(r"\b(?:12 )?noon\b"), "12pm"),
    (re.compile(r"\b(?:12 )?midnight\b"), "12am"),
)
# Bounded, as text2num takes quadratic time over an endless run of number words.
_WORDS = re.compile(r"(?:[a-z]++[ -]?){1,50}")
_SUBSTANCE = re.compile(r"[^\s.,:;'\"()-]+")
_FILLERS = frozenset({"at", "on", "the", "of"})
_VAGUE = re.compile(r"\b(?:or|(?:more|less|fewer) than|at (?:least|most)|(?:before|after) \d)")
# Both are leap years. A field that the text leaves out shows by differing between the two.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 1, 1))


def read_value(
    reply: str, *, cut_off: bool = False, expected: str, aliases: Sequence[str] = ()
) -> Reading:
    """Read `expected` if the reply gives that value or an alias, or "another value" if not.

    Dates, times, weekdays, sizes and numbers are compared by meaning, and words as whole words.
    """
    said = sentences(reply, cut_off=cut_off)
    readings = [_compare(said, spelling, expected) for spelling in (expected, *aliases)]
    return next((reading for reading in readings if reading.answer == expected), readings[0])


def _compare(said: list[str], spelling: str, expected: str) -> Reading:
    text = " ".join(sentences(spelling))
    if not _SUBSTANCE.search(text):
        raise JudgeError(f"{spelling!r} is no value to look for. Give words, a number or a date.")
    wanted, words = _parts(text), _words(text)
    phrase = any_of([text.rstrip(".")])
    given: dict[str, dict[str, None]] = {kind: {} for kind in wanted}  # ordered sets
    seen: set[str] = set()
    for sentence in said:
        parts = _parts(sentence)
        if not (parts.keys() & wanted.keys() if wanted else phrase.search(sentence)):
            continue
        around = phrase.sub("", sentence)
        if NEGATION.search(around) or DOUBT.search(around) or _VAGUE.search(around):
            return Reading(None, "denies or doubts the value that it names")
        seen |= _words(sentence) if wanted else words
        for kind in given:
            given[kind] |= parts.get(kind, {})
    if hedged := [kind for kind in wanted if len(given[kind]) > len(wanted[kind])]:
        return Reading(None, f"gives more than one {hedged[0]}")
    for kind, values in wanted.items():
        if len(given[kind]) < len(values) or any("?" in v for v in given[kind].keys() - values):
            return Reading(None, f"gives no full and unambiguous {kind}")
        if list(given[kind]) != list(values):
            found = ", ".join(given[kind])[:60]
            return Reading(ANOTHER_VALUE, f"gives the {kind} {found}, not {', '.join(values)}")
    if not words <= seen:
        return Reading(None, f"does not say {spelling!r}")
    return Reading(expected, f"gives {spelling!r}")


def _parts(sentence: str) -> dict[str, dict[str, None]]:
    """The meanings in a sentence, by kind and in order."""
    parts: dict[str, dict[str, None]] = {}
    found = ((str(part.lastgroup), part[0]) for part in _PART.finditer(_respell(sentence)))
    for kind, text in dict.fromkeys(found):
        parts.setdefault(kind, {})[_meaning(kind, text)] = None
    return parts


def _words(sentence: str) -> set[str]:
    """What is left beside the parts, such as a unit."""
    return set(_SUBSTANCE.findall(_PART.sub(" ", _respell(sentence)))) - _FILLERS


def _respell(sentence: str) -> str:
    from text_to_num import alpha2digit

    for pattern, spelling in _RESPELLINGS:
        sentence = pattern.sub(spelling, sentence)
    return _WORDS.sub(lambda words: alpha2digit(words[0], "en"), sentence)


def _meaning(kind: str, text: str) -> str:
    """One spelling for each meaning, with a "?" where the text leaves it open."""
    if kind == "weekday":
        return text[:3]
    if kind == "size":
        return "x".join(re.findall(r"\d+", text))
    if kind == "number":
        number = f"{Decimal(text.replace(',', '')):f}"
        return number.rstrip("0").rstrip(".") if "." in number else number
    return _moment(kind, text)


def _moment(kind: str, text: str) -> str:
    from dateutil.parser import parse

    try:
        if kind == "time":
            return parse(text.replace(".", ":"), _DEFAULTS[0]).time().isoformat()
        one = parse(text, _DEFAULTS[0])
        other = parse(text, _DEFAULTS[1], dayfirst=not text[:4].isdigit())
    except (ValueError, OverflowError):
        return f"{text}?"
    if (one.month, one.day) != (other.month, other.day):  # 05/06/2026
        return f"{text}?"
    return one.date().isoformat() if one == other else f"?-{one.month:02}-{one.day:02}"
