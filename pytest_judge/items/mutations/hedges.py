"""Where a change might leave a text true: bounds, estimates, ranges, examples and doubts."""

import itertools
import re
from collections.abc import Sequence

from pytest_judge.items.values.spans import Meaning, Span, meanings

NEGATIVE = re.compile(
    r"\b(?:not|no|never|none|nobody|nothing|neither|nor|cannot|without|hardly|rarely)\b|n['’]t\b"
)
# Under these words a claim and its opposite can both be true.
UNCERTAIN = re.compile(
    r"\b(?:if|whether|unless|whenever|^when|some|many|few|several|a number of|often|sometimes|"
    r"either|might|may(?= [a-z])|could|would|perhaps|maybe|possibly|probably|others?)\b"
)
# What follows these is one case among several, or the most that is allowed.
_OPEN_ENDED = re.compile(
    r"\b(?:such as|includ\w+|like|e\.g|for (?:example|instance)|etc|among|any|can|may(?= [a-z])|"
    r"allow\w*|permit\w*|limit\w*|cap(?:s|ped|acity)?|max|maximum|min(?= ?\d| of)|minimum|except|"
    r"valid|lasts?(?= for| \d)|holds?|fits?|seats|enough)\b"
)
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?]\s|\n")
_REACH = 200  # characters of a sentence that are read on each side

# "At least 5" does not rule out "at least 4", nor "about 200" "about 201".
_BOUND_BEFORE = re.compile(
    r"(?:\b(?:about|above|after|almost|approx|approximately|around|as \w+ as|before|below|between|"
    r"beyond|c|ca|circa|close to|estimated(?: at)?|exceed\w*|first|last|least|most|near|nearly|"
    r"next|or|over|past|prior to|roughly|since|some|than|through|till|top|under|until|up to|"
    r"upwards of|within)\b\.?|[~≈<>≤≥±]=?)\s*(?:the\s|an?\s)?(?:ages?\s(?:of\s)?)?$",
    re.IGNORECASE,
)
_BOUND_AFTER = re.compile(
    r"\+|-?ish|(?:, \S+){0,9},?\sor\b|(?:\s[a-z]+)?\s(?:or\b|at (?:least|most|the \w+est)|"
    r"max\b|onwards?|and (?:over|above|up|under|below|older|younger|later|earlier|after|beyond)\b)"
)
# "By Friday" is a deadline, and "by 5%" is exact.
_MOMENT_BOUND = re.compile(r"\b(?:by|from|starting|beginning|as of)\s(?:on\s|in\s|the\s)?$", re.I)
# Whoever has won five has also won three.
_TALLY = re.compile(r"\bha(?:s|ve) (?:been )?(?:[a-z]+ed|made|sold|won|written) $")
_MOMENTS = ("weekday", "date", "time")
_RANGE_LINK = re.compile(r"\.?\s*(?:[-–—~]+|to|through|thru|till|until|up to)\s*(?:the\s)?", re.I)
_ALWAYS = re.compile(
    r"\b(?:daily|week(?:day|end)s?|(?:every|each|any|all) ?(?:day|week|month|year|time)|"
    r"days a week|24/7|24 hours|year-round|(?:a?round) the clock)\b",
    re.IGNORECASE,
)


class Leeway:
    """What a text leaves open about its values. Only those that are asked about are looked at."""

    def __init__(self, text: str, spans: Sequence[Span]) -> None:
        self._text = text
        self._hedged: dict[Meaning, bool] = {}
        self._open: dict[str, bool] = {}  # whether it may hold of, say, days that it does not name
        self._ranges: dict[str, tuple[float, float]] = {}  # what those of a base unit span together
        for first, second in _ranges(text, spans):
            self._add_range(first, second)
        self._stating: dict[Meaning, list[Span]] = {}
        for span in spans:
            for meaning in span.meanings:
                self._stating.setdefault(meaning, []).append(span)

    def hedges(self, meaning: Meaning) -> bool:
        """Whether it states the value, but not as the only one that is true."""
        if meaning not in self._hedged:
            self._hedged[meaning] = any(map(_is_hedged, self._stating.get(meaning, ())))
        return self._hedged[meaning]

    def allows(self, meaning: Meaning) -> bool:
        """Whether it may be true of a value that it does not state."""
        sort, value, *_ = meaning
        if sort in self._ranges:
            low, high = self._ranges[sort]
            return bool(low <= value <= high)
        if sort in _MOMENTS and sort not in self._open:
            alike = (each for each in self._stating if each[0] == sort)
            self._open[sort] = bool(_ALWAYS.search(self._text)) or any(map(self.hedges, alike))
        return self._open.get(sort, False)

    def _add_range(self, first: Span, second: Span) -> None:
        if first.kind == second.kind == "ID":
            self._open["ID"] = True
        for meaning in meanings((first, second)):
            self._hedged[meaning] = True
            sort, value, *_ = meaning
            if sort not in (*_MOMENTS, "ID", "file", "size"):
                # The first end may share the unit of the second, as in "5 to 10 kg".
                is_shared = sort != "number" and first.meanings[0][0] == "number"
                low, high = self._ranges.get(sort, (value, value))
                self._ranges[sort] = min(low, 0 if is_shared else value), max(high, value)


def is_plain_claim(text: str, start: int, end: int) -> bool:
    """Whether the sentence around a place asserts it outright, so that a change makes it false."""
    before, after = _sentence(text, start, end)
    if any(pattern.search(before + after) for pattern in (NEGATIVE, UNCERTAIN, _OPEN_ENDED)):
        return False
    return not re.search(r"\?|\bor\b", before + after)


def _sentence(text: str, start: int, end: int) -> tuple[str, str]:
    """The sentence's words before and after a place, in lower case."""
    before = _SENTENCE_END.split(text[max(start - _REACH, 0) : start])[-1]
    after = text[end : end + _REACH]
    stop = _SENTENCE_END.search(after)
    return before.lower(), after[: stop.end() if stop else None].lower()


def _is_hedged(span: Span) -> bool:
    text, start = span.match.string, span.match.start()
    near = max(start - 24, 0)
    is_moment = span.kind in (*_MOMENTS, "year") or re.fullmatch(r"[12]\d{3}", span.written)
    return bool(
        _BOUND_BEFORE.search(text, near, start)
        or _BOUND_AFTER.match(text, span.end)
        or (is_moment and _MOMENT_BOUND.search(text, near, start))
        or (span.meanings[0][0] == "number" and _TALLY.search(text, near, start))
        or _OPEN_ENDED.search(_sentence(text, start, span.end)[0])
    )


def _ranges(text: str, spans: Sequence[Span]) -> list[tuple[Span, Span]]:
    """Neighbours that a range joins. A date's year goes with its date."""
    wholes = [span for span in spans if span.kind != "year"]
    years = {span.match.start(): span for span in spans if span.kind == "year"}
    found = []
    for first, second in itertools.pairwise(wholes):
        link = text[first.end : second.start]
        between = link == " and " and text[max(first.start - 8, 0) : first.start].lower()
        if between == "between " or _RANGE_LINK.fullmatch(link):
            found.append((first, second))
            if first.start in years or second.start in years:
                found.append((years.get(first.start, first), years.get(second.start, second)))
    return found
