"""Change one number, unit, date, time, weekday, ID or file name, and keep how it is written."""

import random
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pytest_judge.items.english import MONTHS, SMALL_NUMBERS, WEEKDAYS
from pytest_judge.items.mutations.hedges import Leeway
from pytest_judge.items.values.spans import Span, find_spans, group_named, meanings
from pytest_judge.records import Change

_CONFUSIONS = (
    "$/€, £/$, ¥/$, USD/EUR, GBP/USD, dollars/euros, dollar/euro, "
    "°C/°F, ° C/° F, ℃/℉, degrees C/degrees F, degrees Celsius/degrees Fahrenheit, "
    "g/kg, mg/g, kg/lb, oz/lb, grams/kilograms, kilos/pounds, ounces/grams, "
    "km/mi, cm/mm, kilometres/miles, kilometers/miles, metres/feet, meters/feet, inches/feet, "
    "ml/l, millilitres/litres, milliliters/liters, tsp/tbsp, teaspoons/tablespoons, "
    "min/h, minutes/hours, minute/hour, seconds/minutes, days/weeks, day/week, months/years, "
    "month/year, MB/GB"
)
_PAIRS = [pair.split("/") for pair in _CONFUSIONS.split(", ")]
_MISTAKEN_FOR = {second: first for first, second in _PAIRS} | dict(_PAIRS)
_STEPS = (-3, -2, -1, 1, 2, 3)
_TRIES = 4


class _Splice(NamedTuple):
    fact: str
    start: int
    end: int
    replacement: str


def value_edits(
    text: str, reference: str, rng: random.Random, avoiding: str = ""
) -> Iterator[tuple[str, Change]]:
    """Copies of `text`, each with a value of `reference` changed to one that no text states."""
    spans = find_spans(text)
    if not spans:
        return
    stated = find_spans(reference)
    spelling = {meaning: span for span in stated for meaning in span.meanings}
    left_open, own = Leeway(reference, stated), Leeway(text, spans)
    taken = meanings([*spans, *stated, *find_spans(avoiding)])
    rng.shuffle(shuffled := list(spans))
    for span in shuffled * _TRIES:
        source = next((spelling[each] for each in span.meanings if each in spelling), None)
        if not source or span.kind not in _EDITORS:
            continue
        if any(left_open.hedges(each) or own.hedges(each) for each in span.meanings):
            continue
        if edit := _EDITORS[span.kind](span, rng):
            after = text[span.start : edit.start] + edit.replacement + text[edit.end : span.end]
            values = meanings(find_spans(after)[:1])
            if values and taken.isdisjoint(values) and not any(map(left_open.allows, values)):
                before = reference[source.start : source.end]
                change = Change(edit.fact, f"changed {edit.fact}", before, after)
                yield text[: span.start] + after + text[span.end :], change


def _replace(span: Span, group: str | int, replacement: str) -> _Splice:
    return _Splice(span.kind, *span.match.span(group), replacement)


def _near(value: int, low: int, high: int, rng: random.Random) -> int:
    step = rng.choice(_STEPS)
    return value + step if low <= value + step <= high else min(max(value - step, low), high)


def _ordinal(number: int) -> str:
    last = 0 if number % 100 in (11, 12, 13) else number % 10
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"


def _digit_changed(written: str, place: int, rng: random.Random) -> str:
    digit = _near(int(written[place]), 1, 9, rng)
    return f"{written[:place]}{digit}{written[place + 1 :]}"


def _number(span: Span, rng: random.Random) -> _Splice | None:
    match = span.match
    count, unit = match["count"], "currency" if match["currency"] else "unit"
    if match[unit] in _MISTAKEN_FOR and count[-1].isdigit() and rng.random() < 0.3:
        return _Splice("unit", *match.span(unit), _MISTAKEN_FOR[match[unit]])
    if count.lower() in SMALL_NUMBERS[2:]:
        word = SMALL_NUMBERS[_near(SMALL_NUMBERS.index(count.lower()), 2, 19, rng)]
        return _replace(span, "count", word.capitalize() if count.istitle() else word)
    if not count[-1].isdecimal() or "/" in count:
        return None
    if match["ordinal"] and count.isdigit():
        other = _ordinal(_near(int(count), 1, 10**18, rng))
        return _Splice("number", match.start("count"), match.end("ordinal"), other)
    if re.fullmatch(r"1[1-9](?!00)\d\d|20\d\d", count) and not match[unit]:
        return _replace(span, "count", str(int(count) + rng.choice(_STEPS)))  # likely a year
    # One of the first two digits that count, so that the change cannot pass for rounding.
    significant = re.search(r"[1-9]\d?|0$", count) or re.search(r"\d", count)
    assert significant
    changed = _digit_changed(count, rng.randrange(*significant.span()), rng)
    # 1 takes a singular noun, which is not ours to change.
    return None if "1" in (count, changed) and match[unit] else _replace(span, "count", changed)


def _year(span: Span, rng: random.Random) -> _Splice:
    year = int(span.written) + rng.choice(_STEPS)
    return _Splice("date", span.start, span.end, str(year))


def _date(span: Span, rng: random.Random) -> _Splice | None:
    match = span.match
    if day := group_named(match, "day"):
        digits = match[day].rstrip("stndrh")
        other = _near(int(digits), 1, max(int(digits), 28), rng)
        width = 2 if digits[0] == "0" or match["iso_date"] else 1
        return _replace(span, day, f"{other:0{width}}" if digits == match[day] else _ordinal(other))
    if (month := group_named(match, "month")) and match[month] in MONTHS:
        return _replace(span, month, MONTHS[_near(MONTHS.index(match[month]), 0, 11, rng)])
    return None  # 03/04/2024: only its year is certain


def _time(span: Span, rng: random.Random) -> _Splice | None:
    if not (hour := span.match["hour"] or "").isdecimal():
        return None
    on_24_hours = span.match["colon"] and not span.match["half"] and len(hour) == 2
    other = _near(int(hour), *((0, 23) if on_24_hours else (1, 11)), rng)
    return _replace(span, "hour", f"{other:0{2 if on_24_hours or hour[0] == '0' else 1}}")


def _weekday(span: Span, rng: random.Random) -> _Splice | None:
    other = rng.choice(WEEKDAYS)
    if span.match[0].capitalize() in WEEKDAYS:
        return _replace(span, 0, other)
    # "Sat" and "Sun" are days only where the sentence says so.
    is_day = span.match.string.endswith(("on ", "On "), 0, span.start)
    return _replace(span, 0, other[:3]) if is_day else None


def _id(span: Span, rng: random.Random) -> _Splice | None:
    written = span.match[0]
    if written.endswith("0s") or not re.search(r"\d", written):  # a decade, or number words
        return None
    place = rng.choice([digit.start() for digit in re.finditer(r"\d", written)])
    pair = written[place : place + 2]
    if pair.isdecimal() and pair != pair[::-1]:
        start = span.start + place
        return _Splice("ID", start, start + 2, pair[::-1])
    return _replace(span, 0, _digit_changed(written, place, rng))


def _file_name(span: Span, rng: random.Random) -> _Splice:
    stem, dot, extension = span.match[0].rpartition(".")
    if stem[-1].isdecimal():
        stem = _digit_changed(stem, len(stem) - 1, rng)
    elif rng.random() < 0.3:
        stem += rng.choice(("_old", "_new", "_v2"))
    else:
        stem = stem[:-1] if stem.endswith("s") else stem + "s"
    return _replace(span, 0, stem + dot + extension)


_EDITORS: dict[str, Callable[[Span, random.Random], _Splice | None]] = {
    "number": _number,
    "ordinal": _number,
    "year": _year,
    "date": _date,
    "time": _time,
    "weekday": _weekday,
    "ID": _id,
    "file name": _file_name,
}
