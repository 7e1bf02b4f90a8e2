"""Units, currencies and magnitudes: their spellings and their sizes."""

import functools
from fractions import Fraction

lazy from babel import Locale

from pytest_judge.items.english import words

type Number = int | Fraction

# A base unit, then the size of each multiple with its spellings. "(s)" may be left off.
_TABLE = {
    "USD": {"1": "US$|dollar(s)|buck(s)", "0.01": "¢|cent(s)"},
    "EUR": {"0.01": "cent(s)"},
    "GBP": {"1": "pound(s)|pounds sterling", "0.01": "pence"},
    "JPY": {"1": "yen"},
    "CNY": {"1": "RMB|yuan"},
    "INR": {"1": "Rs|Rs.|rupee(s)"},
    "CHF": {"1": "franc(s)"},
    "MXN": {"1": "peso(s)"},
    "RUB": {"1": "₽|rouble(s)|ruble(s)"},
    "°C": {"1": "°C|° C|C|℃|°|degree(s)|degrees C|degrees Celsius|Celsius"},
    "°F": {"1": "°F|° F|F|℉|°|degree(s)|degrees F|degrees Fahrenheit|Fahrenheit"},
    "%": {"1": "%|percent|per cent", "0.1": "‰"},
    "point": {"1": "percentage point(s)", "0.01": "bps|basis point(s)"},
    "g": {
        "1e-6": "µg|μg|mcg|microgram(s)",
        "0.001": "mg|milligram(s)",
        "1": "g|gram(s)",
        "1000": "kg|kilo(s)|kilogram(s)",
        "1e6": "tonne(s)|ton(s)",
    },
    "oz": {"1": "oz|ounce(s)", "16": "lb(s)|pound(s)"},
    "m": {
        "1e-9": "nm|nanometre(s)|nanometer(s)",
        "0.001": "mm|millimetre(s)|millimeter(s)",
        "0.01": "cm|centimetre(s)|centimeter(s)",
        "1": "m|metre(s)|meter(s)",
        "1000": "km|kilometre(s)|kilometer(s)",
    },
    "in": {"1": "inch|inches", "12": "ft|foot|feet", "36": "yd|yard(s)", "63360": "mi|mile(s)"},
    "m²": {
        "1": "m²|square metre(s)|square meter(s)",
        "1e4": "hectare(s)",
        "1e6": "km²|square kilometre(s)|square kilometer(s)",
    },
    "ft²": {"1": "sq ft|square feet", "43560": "acre(s)", "27878400": "sq mi|square mile(s)"},
    "km/h": {"1": "km/h|kph|kilometres per hour|kilometers per hour"},
    "mph": {"1": "mph|miles per hour"},
    "ml": {"1": "ml|millilitre(s)|milliliter(s)", "1000": "l|L|litre(s)|liter(s)"},
    "tsp": {
        "1": "tsp|teaspoon(s)",
        "3": "tbsp|tablespoon(s)",
        "48": "cup(s)",
        "96": "pint(s)",
        "192": "quart(s)",
        "768": "gallon(s)",
    },
    "s": {
        "0.001": "ms|millisecond(s)",
        "1": "s|sec(s)|second(s)",
        "60": "min(s)|minute(s)",
        "3600": "h|hr(s)|hour(s)",
        "86400": "day(s)",
        "604800": "week(s)",
    },
    "month": {"1": "month(s)", "12": "year(s)", "120": "decade(s)"},
    "kB": {"1": "kB|KB|kilobyte(s)", "1e3": "MB|megabyte(s)", "1e6": "GB|gigabyte(s)", "1e9": "TB"},
    "kb": {"1": "kb", "1e3": "Mb|megabit(s)", "1e6": "Gb|gigabit(s)"},
    "KiB": {"1": "KiB", "1024": "MiB", "1048576": "GiB"},
    "kbps": {"1": "kbps", "1e3": "Mbps", "1e6": "Gbps"},
    "W": {"0.001": "mW", "1": "W|watt(s)", "1e3": "kW", "1e6": "MW", "1e9": "GW"},
    "Wh": {"1": "Wh", "1e3": "kWh", "1e6": "MWh", "1e9": "GWh"},
    "V": {"0.001": "mV", "1": "V|volt(s)", "1e3": "kV"},
    "Hz": {"1": "Hz", "1e3": "kHz", "1e6": "MHz", "1e9": "GHz"},
    "px": {"1": "px|pixel(s)"},
}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "crore": 10**7} | {
    spelling: 1000**power
    for power, spellings in enumerate(
        ("k", "m mm mn mil mln million", "b bn bln billion", "t tn trillion"), 1
    )
    for spelling in words(spellings)
}
_NOT_MONEY = words("ALL AMD BOB BSD CUP PHP TOP TRY")  # codes that more often mean something else


def as_number(digits: str) -> Number:
    """Exact, and an int where it can be: that is many times as fast to multiply and to hash."""
    return int(digits) if digits.isdecimal() else Fraction(digits)


@functools.cache
def currency_codes() -> dict[str, str]:
    """The sign of each currency in use, by its code."""
    signs = Locale("en").currency_symbols
    return {code: sign for code, sign in signs.items() if code not in _NOT_MONEY}


@functools.cache
def unit_sizes() -> dict[str, list[tuple[Number, str]]]:
    """Each spelling's size in its base unit. "Pounds" and "degrees" have more than one."""
    names = Locale("en").currencies
    money = {
        code: {"1": f"{code}|{sign}|{names[code]}(s)"} for code, sign in currency_codes().items()
    }
    sizes: dict[str, list[tuple[Number, str]]] = {}
    for base, multiples in (*money.items(), *_TABLE.items()):
        for size, listed in multiples.items():
            both = f"{listed.replace('(s)', '')}|{listed.replace('(s)', 's')}"
            for spelling in dict.fromkeys(both.split("|")):
                sizes.setdefault(spelling, []).append((as_number(size), base))
    return sizes


@functools.lru_cache(maxsize=1024)
def sizes_of(unit: str) -> list[tuple[Number, str]]:
    """Case counts only where it tells two units apart. An unknown sign is a unit of its own."""
    known = unit_sizes()
    alike = [size for each in known if each.lower() == unit.lower() for size in known[each]]
    return known.get(unit) or alike or [(1, unit)]
