"""Reading whether a reply gives a value, however it spells it."""

import functools
import re
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

lazy from dateutil.parser import parse
lazy from text_to_num import alpha2digit

from pytest_judge.errors import JudgeError
from pytest_judge.graders.sentences import DOUBT, NEGATION, any_of, sentences, spaced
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
    r"|(?P<size>\d+ ?(?:[x×]|by) ?\d+)"
    r"|(?P<number>-?(?>\d+(?:,\d{3}(?!\d)){0,9}(?:\.\d+)?))"
    r")(?!\w)"
)
_SHORT_MONTH = re.compile(rf"\b({_MONTH})\.(?=\s\d)", re.I)  # its dot ends no sentence
_RESPELLINGS = (
    (re.compile(r"(?<=[\d ][ap])\.m\b"), "m"),
    (re.compile(r"(?<=-\d\d)t(?=\d\d:)"), " "),  # the T of an ISO timestamp
    (re.compile(r"(?<=\d)(?=[a-z]{2})(?!st|nd|rd|th)"), " "),  # "75kg"
    (re.compile(r"\b(\d\d?) ?(?:-|to) ?(?=\d\d? ([ap]m))"), r"\1\2 "),  # "6-7pm" is two times
    (re.compile(r"\b(?:12 )?noon\b"), "12pm"),
    (re.compile(r"\b(?:12 )?midnight\b"), "12am"),
)
# Bounded, as text2num takes quadratic time over an endless run of number words.
_WORDS = re.compile(r"(?:[a-z]++[ -]?){1,50}")
_SUBSTANCE = re.compile(r"[^\s.,:;'\"()-]+")
_FILLERS = frozenset({"at", "on", "the", "of"})
_VAGUE = re.compile(
    r"\b(?:or|sorry|(?:more|less|fewer) than|at (?:least|most)|(?:before|after|under|over) \d)"
)
# Supplies what a text leaves out, which would otherwise come from today. It is a leap year.
_DEFAULT = datetime(2000, 1, 1)

Parts = dict[str, dict[str, None]]  # for each kind, its meanings as an ordered set


def read_value(
    reply: str,
    *,
    cut_off: bool = False,
    expected: str,
    aliases: Sequence[str] = (),
    rivals: Sequence[str] = (),
) -> Reading:
    """Read `expected` if the reply gives it or an alias, and "another value" if it gives another.

    Dates, times, weekdays, sizes and numbers are compared by meaning. Words are compared whole,
    and only `rivals` can tell which other words would be an answer.
    """
    said = sentences(_SHORT_MONTH.sub(r"\1", reply), cut_off=cut_off)
    readings = [_read_spelling(said, spelling, expected) for spelling in (expected, *aliases)]
    reading = next((each for each in readings if each.answer == expected), readings[0])
    # The longest name wins where they overlap: "New York" does not also say "York".
    names = any_of([expected, *aliases, *rivals])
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
    wanted, phrase = _parts(text), any_of([text.rstrip(".")])
    relevant = [
        sentence
        for sentence in dict.fromkeys(said)
        if (_parts(sentence).keys() & wanted if wanted else phrase.search(sentence))
    ]
    given = "\n".join(relevant)
    masked = phrase.sub("0", given)  # the value itself may hold a "not" or an "or"
    if any(pattern.search(masked) for pattern in (NEGATION, DOUBT, _VAGUE)):
        return Reading(None, "denies or doubts the value that it names")
    if difference := _difference(_parts(given), wanted):
        return difference
    if not relevant or (wanted and not _words(text) <= _words(given)):
        return Reading(None, f"does not say {spelling!r}")
    return Reading(answer, f"gives {spelling!r}")


def _difference(given: Parts, wanted: Parts) -> Reading | None:
    for kind, values in wanted.items():
        if len(given.get(kind, ())) > len(values):
            return Reading(None, f"gives more than one {kind}")
    for kind, values in wanted.items():
        found = given.get(kind, {})
        if len(found) < len(values) or any("?" in each for each in found.keys() - values):
            return Reading(None, f"gives no unambiguous {kind}")
        if list(found) != list(values):
            other = ", ".join(found)[:60]
            return Reading(ANOTHER_VALUE, f"gives the {kind} {other}, not {', '.join(values)}")
    return None


def _parts(text: str) -> Parts:
    parts: Parts = {}
    found = ((str(part.lastgroup), part[0]) for part in _PART.finditer(_respell(text)))
    for kind, part in dict.fromkeys(found):
        parts.setdefault(kind, {})[_meaning(kind, part)] = None
        if kind == "date" and (year := re.search(r"\d{4}", part)):
            parts.setdefault("year", {})[year[0]] = None
    return parts


def _words(sentence: str) -> set[str]:
    """What is left beside the parts, such as a unit."""
    return set(_SUBSTANCE.findall(_PART.sub(" ", _respell(sentence)))) - _FILLERS


def _respell(sentence: str) -> str:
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


@functools.lru_cache(maxsize=1024)
def _moment(kind: str, text: str) -> str:
    try:
        if kind == "time":
            return parse(text.replace(".", ":"), default=_DEFAULT).time().isoformat()
        orders = (False,) if text[:4].isdigit() else (False, True)
        days = {parse(text, default=_DEFAULT, dayfirst=order).strftime("%m-%d") for order in orders}
    except ValueError, OverflowError:
        return f"{text}?"
    return days.pop() if len(days) == 1 else f"{text}?"  # 05/06/2026 is two dates
