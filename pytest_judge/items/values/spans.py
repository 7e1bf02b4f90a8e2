"""Find the numbers, dates, times, weekdays, IDs and file names in English text, with values."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pytest_judge.items.english import (
    MONTHS,
    ORDINALS,
    SMALL_NUMBERS,
    TENS,
    WEEKDAYS,
    any_of,
    words,
)
from pytest_judge.items.values.amounts import (
    amount_pattern,
    may_be_version,
    measures,
    read_count,
    unit_pattern,
)
from pytest_judge.items.values.units import sizes_of

_MONTH_NUMBERS = {month[:3].lower(): number for number, month in enumerate(MONTHS, 1)}
_EXTENSIONS = words(
    "c cfg conf cpp cs css csv doc docx gif go gz h html ini ipynb java jpeg jpg js json jsonl "
    "jsx kt lock log md mp3 mp4 pdf php png pptx py rb rs rst sh sql svg swift tar toml ts tsv "
    "tsx txt xls xlsx xml yaml yml zip"
)

# What sort of value it is, then the value: ("time", 16, 30, 0), or ("g", 1500) for 1.5 kg.
Meaning = tuple[Any, ...]


class Span(NamedTuple):
    """One stated value. Two spans agree when they share a meaning."""

    # One of: number, ordinal, size, date, year, time, weekday, ID, file name. Or "word", for a
    # "one", "first" or "second", which more often than not counts nothing.
    kind: str
    start: int
    end: int
    meanings: tuple[Meaning, ...]  # several for 03/04/2024, 4:30 or "5 pounds"
    match: re.Match[str]
    vaguer: tuple[Meaning, ...] = ()  # what follows from it: May from 4 May, and 5 from 5 kg

    @property
    def written(self) -> str:
        return self.match.string[self.start : self.end]


_MONTH = f"(?i:{any_of([*MONTHS, *_MONTH_NUMBERS, 'Sept'])})"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"[12]\d{3}"
_VALUE_WORDS = (*SMALL_NUMBERS, *TENS, *ORDINALS, *MONTHS, *WEEKDAYS, "a ", "an ")
_VALUE_WORDS += words("half minus negative noon midnight rs")


@functools.cache
def _pattern() -> re.Pattern[str]:
    patterns = {
        "marker": r"(?m:^)[ \t]{0,8}\d\d?[.)](?=\s)|(?<=.)\[\d\d?\]",  # a list entry, a citation
        "file": rf"(?<![./-])(?:[\w-]++[./])+(?<=\.){any_of(_EXTENSIONS)}\b",
        "iso_date": rf"(?P<year1>{_YEAR})[-/](?P<month1>1[0-2]|0?\d)[-/](?P<day1>[0-3]?\d)(?!\d)",
        "digit_date": rf"(?P<first>\d\d?)[./-](?P<second>\d\d?)[./-](?P<year2>{_YEAR})\b",
        "day_first": rf"(?P<day3>{_DAY})[\s-](?:of\s)?(?P<month3>{_MONTH})\b(?!(?<=may) [a-z])"
        rf"(?:\.?\s?[,\s-]\s?(?P<year3>{_YEAR})\b)?",
        "month_first": rf"(?P<month4>{_MONTH})\b"
        rf"(?:\.?\s(?:the\s)?(?P<day4>{_DAY})\b(?![:.,]\d\d\b))?"
        rf"(?:\s?[,\s]\s?(?P<year4>{_YEAR})\b)?(?(day4)|(?(year4)|(?!)))",
        "month": rf"(?P<month5>(?<=[a-z] )May|(?!May){any_of(MONTHS)})\b",
        "time": rf"(?P<hour>2[0-3]|[01]?\d|{any_of(SMALL_NUMBERS[1:13])})"
        r"(?:(?:(?P<colon>:)|\.)(?P<minute>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d{1,9})?))?)?"
        r"(?:\s?(?P<half>[apAP])\.?[mM]\b|\so['’]clock|(?(colon)(?!\d)|(?!))"
        r"|(?= ?(?:[-–]|to) ?\d\d?(?::\d\d)? ?[apAP]\.?[mM]\b))"  # the 6 of "6-7pm"
        r"|(?:12 )?(?i:noon|midday|midnight)\b",
        "weekday": rf"(?i:{any_of(WEEKDAYS)}(?=s?\b)|(?:mon|tues?|thu|thurs|fri)\b)"
        r"|(?:Wed|Sat|Sun|wed(?! (?!at)[^\W\d]))\b",
        "size": r"[1-9]\d{0,8} ?(?:[x×]|by) ?\d{1,9}(?![.,]?\d)"
        rf"(?: ?px\b|(?!\w| {unit_pattern()}\b))",
        "number": amount_pattern(),
        "id": r"(?<![.-])(?:(?:[A-Z]++|[a-z]++(?=-\d{3}))-)*+[^\W\d]*+\d\w*+"
        r"(?:-[\dA-Z]\w*+|[./:]\d\w*+)*+"
        r"|(?<=[\dmM.] )(?:UTC|GMT|[ECMP][SD]T|CES?T|BST|IST|JST)(?:[-+]\d\d?)?\b"  # a time zone
        r"|(?<=\d )BC(?=E?\b)"  # a year's sign
        r"|[^\W\d]*+\d\w*+",  # so that no digit goes unread
    }
    choices = "|".join(f"(?P<{name}>{body})" for name, body in patterns.items())
    # Most words are plain, and need not be tried against every pattern.
    starts = any_of({word[:3].lower() for word in _VALUE_WORDS})
    plain = rf"(?=[A-Za-z][a-z]*+[,.]?\s)(?!(?i:{starts}))|[,.]\s|(?<=.)\s"
    return re.compile(rf"(?<!\w)(?!{plain})(?:{choices})")


# Each is replaced by one character, so that places in the text stay the same.
_RESPELLINGS = (
    (re.compile(r"(?<=\d)[\u00a0\u2009\u202f'’](?=\d{3}(?!\d))"), ","),
    (re.compile(r"[\u00a0\u2009\u202f]|[Tt](?<=-\d\d.)(?=\d\d:)"), " "),
    (re.compile("[\u2010\u2011]"), "-"),
)


@functools.lru_cache(maxsize=2)  # a reference is read again for each of its texts
def find_spans(text: str) -> tuple[Span, ...]:
    for pattern, plain in _RESPELLINGS:
        text = pattern.sub(plain, text)
    spans: list[Span] = []
    for match in _pattern().finditer(text):
        for span in _READERS[match.lastgroup](match):
            if spans and match["unit"] and (total := _total(spans[-1], span)):
                spans[-1] = spans[-1]._replace(end=span.end, meanings=total, vaguer=())
            else:
                spans.append(span)
    return tuple(spans)


def meanings(spans: Iterable[Span]) -> set[Meaning]:
    return {meaning for span in spans for meaning in span.meanings}


def implied(spans: Iterable[Span]) -> set[Meaning]:
    return {meaning for span in spans for meaning in (*span.meanings, *span.vaguer)}


def without_values(text: str, spans: Sequence[Span]) -> str:
    # A year lies inside its date, so the text goes on only where the whole match ends.
    starts = [0, *(max(span.end, span.match.end()) for span in spans)]
    ends = [*(span.start for span in spans), len(text)]
    return " ".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def group_named(match: re.Match[str], part: str) -> str | None:
    """The group that holds a date's day, month or year, whichever the order."""
    name = part + _DATE_FORMS[match.lastgroup]
    return name if name in match.re.groupindex and match[name] else None


def _total(first: Span, second: Span) -> tuple[Meaning, ...]:
    """What "1 hour 40 minutes" or "5 feet 2 inches" adds up to. Empty for separate values."""
    if first.match.string[first.end : second.start] not in (" ", " and "):
        return ()
    if (
        not first.match["unit"]
        or first.match["currency"]
        or {first.kind, second.kind} != {"number"}
    ):
        return ()
    sizes = {base: size for size, base in sizes_of(first.match["unit"])}
    return tuple(
        (base, large + small)
        for base, large in first.meanings
        for other, small in second.meanings
        if other == base and small < sizes.get(base, 0)
    )


def _whole(
    kind: str, match: re.Match[str], *values: Meaning, vaguer: Iterable[Meaning] = ()
) -> Span:
    return Span(kind, *match.span(), values, match, tuple(vaguer))


def _id(match: re.Match[str]) -> Iterator[Span]:
    # A hyphen counts only between digits, and a version may have its "v" or not.
    yield _whole("ID", match, ("ID", re.sub(r"^V(?=\d+\.)|(?<!\d)-|-(?!\d)", "", match[0].upper())))


def _date(match: re.Match[str]) -> Iterator[Span]:
    """The year is a span of its own, so that "4 May" agrees with "2024-05-04"."""
    if month := group_named(match, "month"):
        day = group_named(match, "day")
        number = _MONTH_NUMBERS.get(match[month][:3].casefold()) or int(match[month])
        days = [(number, day and int(match[day].rstrip("stndrh")))]
    else:
        first, second = int(match["first"]), int(match["second"])
        days = [each for each in ((first, second), (second, first)) if each[0] <= 12]
        days = list(dict.fromkeys(days)) or [(first, second)]
    months = [("date", number, None) for number, _ in days]
    yield _whole("date", match, *[("date", *each) for each in days], vaguer=months)
    if year := group_named(match, "year"):
        yield Span("year", *match.span(year), (("number", int(match[year])),), match)


def _time(match: re.Match[str]) -> Iterator[Span]:
    written = match["hour"] or ("0" if match[0].lower().endswith("night") else "12")
    hour = int(written) if written.isdecimal() else SMALL_NUMBERS.index(written)
    if match["half"]:
        hours = [hour % 12 + (12 if match["half"] in "pP" else 0)]
    elif match["hour"] and hour <= 12 and (len(written) == 1 or not match["colon"]):
        hours = [hour % 12, hour % 12 + 12]
    else:
        hours = [hour]
    minute, seconds = int(match["minute"] or 0), float(match["seconds"] or 0)
    times = [("time", hour, minute, seconds) for hour in hours]
    yield _whole("time", match, *times, vaguer=[("time", hour, minute, 0) for hour in hours])


def _number(match: re.Match[str]) -> Iterator[Span]:
    if (count := read_count(match)) is None:
        yield from _id(match)
        return
    written, kind = match[0].lower(), "number"
    values: list[Meaning] = [*measures(match, count)]
    if written in ("one", "first", "second"):
        kind = "word"
    elif match["ordinal"] or match["count"].lower().endswith(ORDINALS):
        kind = "ordinal"
    elif "." in written and re.fullmatch(r"\d+\.\d+", written):
        is_version = written.endswith("0") and count.denominator > 1 and may_be_version(match)
        values = [("ID", written)] if is_version else [*values, ("ID", written)]
    has_unit = match["unit"] or match["currency"]
    yield _whole(kind, match, *values, vaguer=[("number", count)] if has_unit else ())


_DATE_FORMS: dict[str | None, str] = {
    "iso_date": "1",
    "digit_date": "2",
    "day_first": "3",
    "month_first": "4",
    "month": "5",
}
_READERS: dict[str | None, Callable[[re.Match[str]], Iterable[Span]]] = {
    "marker": lambda _: (),
    "file": lambda match: [_whole("file name", match, ("file", match[0]))],
    "weekday": lambda match: [_whole("weekday", match, ("weekday", match[0][:3].lower()))],
    "size": lambda match: [_whole("size", match, ("size", *re.findall(r"\d+", match[0])))],
    "id": _id,
    "time": _time,
    "number": _number,
    **dict.fromkeys(_DATE_FORMS, _date),
}
