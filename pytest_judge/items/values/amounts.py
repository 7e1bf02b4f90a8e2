"""Numbers in digits or words, with their sign, magnitude, unit and currency."""

import math
import re

lazy from text_to_num import alpha2digit

from pytest_judge.items.english import FUNCTION_WORDS, ORDINALS, SMALL_NUMBERS, TENS, any_of, words
from pytest_judge.items.values.units import (
    SCALES,
    Number,
    as_number,
    currency_codes,
    sizes_of,
    unit_sizes,
)

CURRENCY_SIGN = "[A-Z]{0,2}[$£¥฿₠-⃀]"

_ONES = any_of(SMALL_NUMBERS[1:10] + ORDINALS[:9])
_UNDER_100 = rf"(?:{any_of(TENS)}(?:(?! second)[ -]{_ONES})?|{any_of(SMALL_NUMBERS + ORDINALS)})\b"
_LARGE = r" (?:thousand|million|billion)\b"
_UNDER_1000 = (
    rf"(?:{_UNDER_100}|a(?= hundred\b|{_LARGE}))"
    rf"(?: hundred\b(?:(?: and)? {_UNDER_100}(?! hundred))?)?"
)
_IN_WORDS = (
    rf"{_UNDER_1000}(?: point(?: {any_of(SMALL_NUMBERS[:10])}\b){{1,9}}"
    rf"|(?:{_LARGE}(?: and {_UNDER_100}(?! hundred|{_LARGE})| {_UNDER_1000})?){{0,3}})"
)
_LONG_SCALE = any_of(scale for scale in SCALES if len(scale) > 2 or scale.endswith("n"))
_IN_DIGITS = (
    r"(?:\d{1,3} )?(?:1/[2348]|2/3|3/[48]|[57]/8)(?!/)|(?:\d{1,3} ?)?[¼½¾]"
    r"|(?P<decimal_comma>(?<!\d,)(?:\d{1,3}(?:\.\d{3}){1,5}|\d{1,9}),\d\d?(?!,\d))"
    r"|(?:(?:\d{1,3}(?:,\d\d){0,4}(?:,\d{3}){1,9}|\d{1,50})(?:\.\d{1,50})?|(?<!\.)\.\d{1,50})"
    r"(?:[eE][-+]?\d\d?)?"
)
_FRACTIONS = str.maketrans({"¼": " 1/4", "½": " 1/2", "¾": " 3/4"})
_BEFORE_NUMBERS = words(
    "answer around cost costs equals exactly gives makes only score scores total"
)
_VERSIONED = re.compile(r"(?i)\b(?:version|release|up(?:grad|dat)|section|chapter|clause)|[=@]$")


def unit_pattern() -> str:
    """Any case will do, but for single letters and for codes such as PEN."""
    exact = {each for each in unit_sizes() if len(each) == 1 or each in currency_codes()}
    return f"(?:(?i:{any_of(unit_sizes().keys() - exact)}|usd|eur|gbp)|{any_of(exact)})"


def amount_pattern() -> str:
    # A hyphen after another value makes a range, as in "5%-10%".
    return (
        r"(?P<minus>(?<![-%°)])[-−–]|(?i:minus|negative) )?"
        rf"(?:(?P<currency>{CURRENCY_SIGN}|Rs\.?|RMB|{any_of(currency_codes())})\s?)?"
        rf"(?P<count>(?(currency)[-−–]?)(?:{_IN_DIGITS})(?![./:]?\d|,\d{{3}})"
        rf"|(?i:{_IN_WORDS}|(?:half )?an?(?= (?:{_LONG_SCALE}|hour)\b)|a half\b))"
        r"(?P<ordinal>st|nd|rd|th)?"
        rf"(?:\s?(?P<scale>(?i:(?:hundred |thousand )?{_LONG_SCALE})"
        r"|(?(currency)(?i:mm|[kmbt])|(?:(?<=\d)[kK]|[MB])))\b)?"
        rf"(?:(?!(?<=0)s\b)[\s-]?(?P<unit>{unit_pattern()}))?(?!\w|-[A-Z]+\d*\b)"
    )


def read_count(match: re.Match[str]) -> Number | None:
    """The number, without its unit. None for words that make no number."""
    count = match["count"].lower()
    if "half" in count:
        count = "1/2"
    elif count[0].isalpha():
        count = alpha2digit(re.sub(r"^an?\b", "one", count), "en", 0).rstrip("stndrh")
        if not count.replace(".", "").isdecimal():
            return None
    elif match["decimal_comma"]:
        count = count.replace(".", "").replace(",", ".")
    sign = -1 if match["minus"] or count[0] in "-−–" else 1
    parts = count.lstrip("-−–").replace(",", "").translate(_FRACTIONS).split()
    scale = math.prod(SCALES.get(word, 1) for word in (match["scale"] or "").casefold().split())
    return sign * scale * sum(map(as_number, parts))


def measures(match: re.Match[str], count: Number) -> list[tuple[str, Number]]:
    """The count in each base unit that its unit may stand for."""
    unit = match["currency"] or match["unit"]
    if match["unit"] in currency_codes():  # "$5 CAD"
        unit = match["unit"]
    if not unit:
        return [("number", count)]
    found = [(base, count * size) for size, base in sizes_of(unit)]
    if unit == "m" and match.end("count") == match.start("unit"):  # "5m users"
        found.append(("number", count * SCALES["m"]))
    return found


def may_be_version(match: re.Match[str]) -> bool:
    """Whether the words before a decimal name something, so that its 3.10 need not be 3.1."""
    before = match.string[max(match.start() - 40, 0) : match.start()]
    name = before.rstrip(" -").rpartition(" ")[2]
    return (name[-1:].isalpha() and not is_plain_word(name)) or bool(_VERSIONED.search(before))


def is_plain_word(word: str) -> bool:
    """Whether it leads up to a number, as "was" and "totalled" do, and names nothing."""
    is_verb = word.islower() and word.endswith("ed")
    return is_verb or word.lower() in FUNCTION_WORDS or word.lower() in _BEFORE_NUMBERS
