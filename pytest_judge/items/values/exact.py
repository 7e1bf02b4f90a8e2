"""What a verdict must tell apart, though the digits agree: (310) from 310, and 007 from 7.

A mutation takes them as equal, so that it steers clear of both readings.
"""

import re

from pytest_judge.items.english import any_of, words
from pytest_judge.items.values.amounts import CURRENCY_SIGN, is_plain_word
from pytest_judge.items.values.spans import Span, find_spans
from pytest_judge.items.values.units import SCALES

_BRACKETED = re.compile(
    rf"\( ?(?P<amount>(?:{CURRENCY_SIGN} ?|[A-Z]{{3}} )?\.?\d[\d,.]{{0,30}}"
    rf"(?: ?(?:%|bps|[A-Z]{{3}}|(?i:{any_of(SCALES)})))?) ?\)"
)
# The number of a list's entry, a year and an area code have their own brackets.
_NO_AMOUNT = re.compile(r"\((?:\d\d?\) +\w|(?:1[5-9]|20)\d\d\)|\d{3,5}\) ?\d{3,4}[-. ]\d{4})")
_UNIT_BEFORE = re.compile(rf"(?:{CURRENCY_SIGN}|\b(?:USD|EUR|GBP)) ?\Z")
_UNIT_AFTER = re.compile(r" ?%| (?:thousand|[mb]illion)\b")
_OPENS_CELL = re.compile(r"(?:\A|[\n\t:=|]|  ) *\Z")
_MAY_BE_NEGATIVE = words(
    "balance change earnings ebitda eps flow growth income margin net profit return variance"
)
_REACH = 40


def exact_spans(text: str) -> list[Span]:
    return list(map(as_code, find_spans(_BRACKETED.sub(_signed, text))))


def as_code(span: Span) -> Span:
    """Leading zeros make a postcode or a PIN of a number. In 07 the zero only fills a column."""
    if span.kind == "number" and re.fullmatch(r"0\d{2,}", span.written):
        return span._replace(kind="ID", meanings=(("ID", span.written),))
    return span


def _signed(found: re.Match[str]) -> str:
    """Brackets are an accountant's minus, unless they hold an aside, as in "the fee ($310)"."""
    text, (start, end) = found.string, found.span()
    near = max(start - _REACH, 0)
    if _UNIT_BEFORE.search(text, near, start):
        return f"-{found['amount']}"
    word = text[near:start].rstrip().rpartition(" ")[2]
    is_value = (
        is_plain_word(word)
        or word.lower() in _MAY_BE_NEGATIVE
        or _OPENS_CELL.search(text, near, start)
    )
    if _UNIT_AFTER.match(text, end) or (is_value and not _NO_AMOUNT.match(text, start)):
        return f" -{found['amount']}"
    return found[0]
