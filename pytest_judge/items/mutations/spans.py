"""Find the numbers, dates, times, weekdays, IDs and file names in English text, with values."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from pytest_judge.items.english import MONTHS, SMALL_NUMBERS, TENS, WEEKDAYS, words
from pytest_judge.items.mutations.units import CURRENCIES, SIZES

_NUMBER_WORDS = {word: value for value, word in enumerate(SMALL_NUMBERS)} | {
    word: 20 + 10 * place for place, word in enumerate(TENS)
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_MONTH_NUMBERS = {month[:3]: number for number, month in enumerate(MONTHS, 1)}
_EXTENSIONS = words(
    "c cfg conf cpp cs css csv doc docx gif go gz h html ini ipynb java jpeg jpg js json jsonl "
    "jsx kt lock log md mp3 mp4 pdf php png pptx py rb rs rst sh sql svg swift tar toml ts tsv "
    "tsx txt xls xlsx xml yaml yml zip"
)

# What sort of value it is, then the value: ("time", 16, 30), or ("g", 1500) for 1.5 kg.
Meaning = tuple[Any, ...]


class Span(NamedTuple):
    """One stated value. Two spans agree when they share a meaning."""

    kind: str  # file name, ID, date, year, time, weekday or number
    start: int
    end: int
    meanings: tuple[Meaning, ...]  # several for 03/04/2024, 4:30 or "5 pounds"
    match: re.Match[str]


def any_of(spellings: Iterable[str]) -> str:
    """A pattern for the longest of `spellings` that fits."""
    return f"(?:{'|'.join(map(re.escape, sorted(spellings, key=len, reverse=True)))})"


def _either_case(listed: Iterable[str]) -> str:
    return any_of(form for word in listed for form in (word.lower(), word.capitalize()))


_MONTH = any_of([*MONTHS, *_MONTH_NUMBERS, "Sept"])
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"[12]\d{3}"
_SCALE = any_of(_SCALES)
_PATTERNS = {
    "marker": r"(?m:^)[ \t]{0,8}\d\d?[.)](?=\s)|\[\d\d?\]",  # of a list entry or a citation
    "file": rf"(?<![./-])(?:[\w-]++[./])+(?<=\.)(?P<extension>{any_of(_EXTENSIONS)})\b",
    "iso_date": rf"(?P<year1>{_YEAR})[-/](?P<month1>0\d|1[0-2])[-/](?P<day1>[0-3]\d)(?!\d)T?",
    "digit_date": rf"(?P<first>\d\d?)[./-](?P<second>\d\d?)[./-](?P<year2>{_YEAR})\b",
    "day_first": rf"(?P<day3>{_DAY})[\s-](?:of\s)?(?P<month3>{_MONTH})\b"
    rf"(?:\.?\s?[,\s-]\s?(?P<year3>{_YEAR})\b)?",
    "month_first": rf"(?P<month4>{_MONTH})\b(?:\.?\s(?:the\s)?(?P<day4>{_DAY})\b(?![:.,]\d\d\b))?"
    rf"(?:\s?[,\s]\s?(?P<year4>{_YEAR})\b)?(?(day4)|(?(year4)|(?!)))",
    "time": r"(?P<hour>2[0-3]|[01]?\d)(?:(?:(?P<colon>:)|\.)(?P<minute>[0-5]\d)(?::[0-5]\d)?)?"
    r"(?:\s?(?P<half>[apAP])\.?[mM]\b|\so['’]clock|(?(colon)(?!\d)|(?!)))"
    r"|(?:[Nn]oon|[Mm]idday|[Mm]idnight)\b",
    "weekday": rf"{_either_case(WEEKDAYS)}(?=s?\b)|(?:Mon|Tues?|Wed|Thu|Thurs|Fri|Sat|Sun)\b",
    "number": rf"(?:(?P<currency>{any_of(CURRENCIES)})\s?)?"
    r"(?P<count>[-−]?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,9})?(?![.,]?\d)"
    rf"|{_either_case(TENS)}(?:[ -]{any_of(SMALL_NUMBERS[1:10])})?\b"
    rf"|{_either_case(SMALL_NUMBERS)}\b|[Aa](?=\s{_SCALE}\b)|[Aa]n(?=\shour\b))"
    rf"(?P<ordinal>st|nd|rd|th)?(?:\s(?P<scale>{_SCALE}))?"
    rf"(?:(?!(?<=0)s\b)[\s-]?(?P<unit>{any_of(SIZES)}))?(?!\w|-[A-Z]+\d*\b)",
    "id": r"(?<![.-])(?:(?:[A-Z]++|[a-z]++(?=-\d{3}))-)*+[^\W\d]*+\d\w*+"
    r"(?:-[\dA-Z]\w*+|\.\d\w*+)*+",
}
_VALUE_WORD = any_of([*_NUMBER_WORDS, *map(str.lower, WEEKDAYS), "noon", "mid", "a ", "an "])
_SPANS = re.compile(
    # Most words are plain lower case, and need not be tried against every pattern.
    rf"(?<!\w)(?!(?=[a-z]++ )(?!{_VALUE_WORD})|[,.] )"
    + f"(?:{'|'.join(f'(?P<{name}>{body})' for name, body in _PATTERNS.items())})"
)
_LOOKALIKES = re.compile("[\u00a0\u2009\u202f\u2010\u2011]")  # of a space, and of a hyphen


def find_spans(text: str) -> list[Span]:
    spans: list[Span] = []
    for match in _SPANS.finditer(text if text.isascii() else _LOOKALIKES.sub(_plain, text)):
        for span in _READERS[match.lastgroup](match):
            if spans and match["unit"] and (total := _total(spans[-1], span)):
                spans[-1] = spans[-1]._replace(end=span.end, meanings=total)
            else:
                spans.append(span)
    return spans


def _total(first: Span, second: Span) -> tuple[Meaning, ...]:
    """What "1 hour 40 minutes" or "5 feet 2 inches" adds up to. Empty for separate values."""
    if first.match.string[first.end : second.start] not in (" ", " and "):
        return ()
    if first.match["currency"] or not first.match["unit"]:
        return ()
    sizes = {base: size for size, base in SIZES[first.match["unit"]]}
    return tuple(
        (base, large + small)
        for base, large in first.meanings
        for other, small in second.meanings
        if other == base and small < sizes[base]
    )


def _plain(lookalike: re.Match[str]) -> str:
    return " " if lookalike[0].isspace() else "-"


def meanings(spans: Iterable[Span]) -> set[Meaning]:
    return {meaning for span in spans for meaning in span.meanings}


def group_named(match: re.Match[str], part: str) -> str | None:
    """The group that holds a date's day, month or year, whichever the order."""
    name = part + _DATE_FORMS[match.lastgroup]
    return name if name in match.re.groupindex and match[name] else None


def _whole(kind: str, match: re.Match[str], *values: Meaning) -> Span:
    return Span(kind, match.start(), match.end(), values, match)


def _file(match: re.Match[str]) -> Iterator[Span]:
    yield _whole("file name", match, ("file", match[0]))


def _id(match: re.Match[str]) -> Iterator[Span]:
    yield _whole("ID", match, ("ID", match[0].upper().replace("-", "")))


def _weekday(match: re.Match[str]) -> Iterator[Span]:
    yield _whole("weekday", match, ("weekday", match[0][:3].lower()))


def _date(match: re.Match[str]) -> Iterator[Span]:
    """The year is a span of its own, so that "4 May" agrees with "2024-05-04"."""
    if month := group_named(match, "month"):
        day = group_named(match, "day")
        number = _MONTH_NUMBERS.get(match[month][:3]) or int(match[month])
        yield _whole("date", match, ("date", number, day and int(match[day].rstrip("stndrh"))))
    else:
        first, second = int(match["first"]), int(match["second"])
        yield _whole("date", match, ("date", first, second), ("date", second, first))
    if year := group_named(match, "year"):
        yield Span("year", *match.span(year), (("number", Decimal(match[year])),), match)


def _time(match: re.Match[str]) -> Iterator[Span]:
    if not match["hour"]:
        hours = [0 if match[0].endswith("night") else 12]
    elif match["half"]:
        hours = [int(match["hour"]) % 12 + (12 if match["half"] in "pP" else 0)]
    elif len(match["hour"]) == 1 or not match["colon"]:
        hours = [int(match["hour"]) % 12, int(match["hour"]) % 12 + 12]
    else:
        hours = [int(match["hour"])]
    yield _whole("time", match, *(("time", hour, int(match["minute"] or 0)) for hour in hours))


def _number(match: re.Match[str]) -> Iterator[Span]:
    count, unit = match["count"], match["currency"] or match["unit"]
    if count[-1].isdigit():
        value = Decimal(count.replace(",", "").replace("−", "-"))
    elif count.lower() == "one" and not (unit or match["scale"]):
        return  # more often a pronoun than a count
    else:
        value = Decimal(sum(_NUMBER_WORDS.get(word, 1) for word in re.split("[ -]", count.lower())))
    value *= _SCALES.get(match["scale"], 1)
    if unit:
        yield _whole("number", match, *((base, value * size) for size, base in SIZES[unit]))
    else:
        yield _whole("number", match, ("number", value))


_DATE_FORMS: dict[str | None, str] = {
    "iso_date": "1",
    "digit_date": "2",
    "day_first": "3",
    "month_first": "4",
}
_READERS: dict[str | None, Callable[[re.Match[str]], Iterator[Span]]] = {
    "marker": lambda _: iter(()),
    "file": _file,
    "id": _id,
    "weekday": _weekday,
    "time": _time,
    "number": _number,
    **dict.fromkeys(_DATE_FORMS, _date),
}
