"""The kinds of fact: their values, the spellings of each value, and their traps."""

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from pytest_judge.items.english import (
    FIRST_NAMES,
    MONTHS,
    SMALL_NUMBERS,
    SURNAMES,
    TENS,
    WEEKDAYS,
    words,
)

Value = Any  # hashable; only its own kind looks inside it


@dataclass(frozen=True)
class Trap:
    """A way to draw two values that are easily taken for each other."""

    name: str
    pair: Callable[[Random], tuple[Value, Value]]
    # For a trap that lies in the spelling: the one for the reference, given (right, wrong).
    spelling: Callable[[Value, Value], int] | None = None


@dataclass(frozen=True, eq=False)
class Kind:
    """No two values of a kind mean the same, so an unequal value is always a changed fact."""

    noun: str
    values: Sequence[Value]
    spell: Callable[[Value], tuple[str, ...]]  # the plainest spelling first
    traps: tuple[Trap, ...] = ()
    stretch: int = 0  # if set, a plain change stays within a stretch of this many values


_MODULES = tuple(
    f"{subject}_{role}"
    for subject in words("audit cache config event image invoice price queue report token user")
    for role in words("builder client filter handler loader model parser store view writer")
)
_DAYS_IN_EVERY_MONTH = 28
# No noon or midnight, and no two times twelve hours apart: "10:30" has one reading.
_TIMES = tuple((hour, minute) for hour in range(8, 20) if hour != 12 for minute in range(0, 60, 15))
# The hottest in Fahrenheit is cooler than the coolest in Celsius, so none converts to another.
_DEGREES = range(150, 255, 5)


def _spell_amount(dollars: int) -> tuple[str, ...]:
    return f"${dollars:,}", f"{dollars} dollars", f"${dollars:,}.00"


def _spell_number(number: int) -> tuple[str, ...]:
    if not 0 <= number < 100:
        return (str(number),)
    if number < 20:
        return str(number), SMALL_NUMBERS[number]
    tens, ones = divmod(number, 10)
    return str(number), TENS[tens - 2] + (f"-{SMALL_NUMBERS[ones]}" if ones else "")


def _spell_date(date: tuple[int, int, int]) -> tuple[str, ...]:
    year, month, day = date
    name = MONTHS[month - 1]
    return f"{day} {name} {year}", f"{name} {day}, {year}", f"{year}-{month:02}-{day:02}"


def _spell_time(time: tuple[int, int]) -> tuple[str, ...]:
    hour, minute = time
    clock = f"{hour % 12}:{minute:02}" if minute else str(hour % 12)
    return f"{hour:02}:{minute:02}", f"{clock} {'am' if hour < 12 else 'pm'}"


def _spell_duration(total: int) -> tuple[str, ...]:
    hours, minutes = divmod(total, 60)
    if not hours:
        return f"{total} minutes", f"{total} min"
    rest = f" {minutes} minutes" if minutes else ""
    return f"{total} minutes", f"{hours} {'hour' if hours == 1 else 'hours'}{rest}"


def _spell_temperature(temperature: tuple[int, str]) -> tuple[str, ...]:
    degrees, scale = temperature
    return f"{degrees} °{scale[0]}", f"{degrees} degrees {scale}"


def _spell_weight(grams: int) -> tuple[str, ...]:
    return f"{grams} g", f"{grams} grams", f"{grams / 1000:g} kg"


def _transposed_digits(rng: Random) -> tuple[int, int]:
    digits = rng.sample("123456789", 4)
    at = rng.randrange(3)
    transposed = [*digits[:at], digits[at + 1], digits[at], *digits[at + 2 :]]
    return int("".join(digits)), int("".join(transposed))


def _misread_clock(rng: Random) -> tuple[tuple[int, int], tuple[int, int]]:
    """14:00 and 4 pm: the same last digit, two hours apart."""
    hour, minute = rng.randrange(13, 18), rng.choice((0, 0, 30))
    return (hour, minute), (hour + 2, minute)


def _other_scale(rng: Random) -> tuple[tuple[int, str], tuple[int, str]]:
    degrees = rng.choice(_DEGREES)
    return (degrees, "Celsius"), (degrees, "Fahrenheit")


def _tenfold(rng: Random) -> tuple[int, int]:
    grams = rng.randrange(150, 1000, 50)
    return grams, grams * 10


def _plural_name(rng: Random) -> tuple[str, str]:
    module = rng.choice(_MODULES)
    return module, f"{module}s"


def _negation(rng: Random) -> tuple[str, str]:
    # Three auxiliaries give the six values that six options need. The past is the usual one.
    auxiliary = rng.choice(("did", "did", "will", "should"))
    return auxiliary, f"{auxiliary} not"


@functools.cache
def numbers_between(least: int, most: int) -> Kind:
    return Kind("number", range(least, most + 1), _spell_number)


@functools.cache
def own_values(values: tuple[tuple[str, ...], ...]) -> Kind:
    """A topic's own list, in which a value is its spellings. Equal lists are one kind."""
    return Kind("value", values, tuple)


KINDS: Mapping[str, Kind] = {
    "person": Kind(
        "person",
        tuple(itertools.product(FIRST_NAMES, SURNAMES)),
        lambda names: (" ".join(names),),
    ),
    "amount": Kind(
        "amount", range(20, 10_000), _spell_amount, (Trap("transposed digits", _transposed_digits),)
    ),
    "number": numbers_between(2, 99),  # from 2, so that a plural noun can follow
    "weekday": Kind("weekday", WEEKDAYS, lambda day: (day, day[:3])),
    "date": Kind(
        "date",
        tuple(
            itertools.product(range(2024, 2028), range(1, 13), range(1, _DAYS_IN_EVERY_MONTH + 1))
        ),
        _spell_date,
        stretch=_DAYS_IN_EVERY_MONTH,
    ),
    "time": Kind(
        "time",
        _TIMES,
        _spell_time,
        (Trap("12/24-hour clock", _misread_clock, lambda right, wrong: int(right > wrong)),),
    ),
    "duration": Kind("duration", range(15, 125, 5), _spell_duration),
    "temperature": Kind(
        "temperature",
        tuple((degrees, "Celsius") for degrees in _DEGREES),
        _spell_temperature,
        (Trap("°C against °F", _other_scale),),
    ),
    "weight": Kind("weight", range(200, 3050, 50), _spell_weight, (Trap("tenfold", _tenfold),)),
    "order-id": Kind(
        "order ID",
        range(1000, 10_000),
        lambda number: (f"ORD-{number}",),
        (Trap("transposed ID", _transposed_digits),),
    ),
    "file": Kind(
        "file", _MODULES, lambda module: (f"{module}.py",), (Trap("plural name", _plural_name),)
    ),
    # The value is the auxiliary. Each wording brings its own verb to go with it.
    "verb": Kind("tense", ("did",), lambda auxiliary: (auxiliary,), (Trap("negation", _negation),)),
}
