"""Units and currencies: their spellings, their sizes, and what each is mistaken for."""

from decimal import Decimal

# A base unit, then the size of each multiple with its spellings.
_TABLE = {
    "USD": {"1": "$|US$|USD|dollar|dollars|US dollars", "0.01": "cent|cents"},
    "EUR": {"1": "€|EUR|euro|euros", "0.01": "cent|cents"},
    "GBP": {"1": "£|GBP|pound|pounds"},
    "JPY": {"1": "¥|JPY|yen"},
    "°C": {"1": "°C|° C|℃|°|degrees|degrees C|degrees Celsius|Celsius"},
    "°F": {"1": "°F|° F|℉|°|degrees|degrees F|degrees Fahrenheit|Fahrenheit"},
    "%": {"1": "%|percent|per cent"},
    "g": {
        "0.001": "mg|milligram|milligrams",
        "1": "g|gram|grams",
        "1000": "kg|kilo|kilos|kilogram|kilograms",
    },
    "oz": {"1": "oz|ounce|ounces", "16": "lb|lbs|pound|pounds"},
    "m": {
        "0.001": "mm|millimetre|millimetres|millimeter|millimeters",
        "0.01": "cm|centimetre|centimetres|centimeter|centimeters",
        "1": "m|metre|metres|meter|meters",
        "1000": "km|kilometre|kilometres|kilometer|kilometers",
    },
    "in": {"1": "inch|inches", "12": "ft|foot|feet", "63360": "mi|mile|miles"},
    "ml": {
        "1": "ml|mL|millilitre|millilitres|milliliter|milliliters",
        "1000": "l|L|litre|litres|liter|liters",
    },
    "tsp": {"1": "tsp|teaspoon|teaspoons", "3": "tbsp|tablespoon|tablespoons", "48": "cup|cups"},
    "s": {
        "0.001": "ms|millisecond|milliseconds",
        "1": "s|sec|secs|second|seconds",
        "60": "min|mins|minute|minutes",
        "3600": "h|hr|hrs|hour|hours",
        "86400": "day|days",
        "604800": "week|weeks",
    },
    "month": {"1": "month|months", "12": "year|years"},
    "kB": {"1": "kB|KB", "1000": "MB", "1000000": "GB", "1000000000": "TB"},
}
_CONFUSIONS = (
    "$/€, £/$, ¥/$, USD/EUR, GBP/USD, dollars/euros, dollar/euro, "
    "°C/°F, ° C/° F, ℃/℉, degrees C/degrees F, degrees Celsius/degrees Fahrenheit, "
    "g/kg, mg/g, kg/lb, oz/lb, grams/kilograms, kilos/pounds, ounces/grams, "
    "km/mi, cm/mm, kilometres/miles, kilometers/miles, metres/feet, meters/feet, inches/feet, "
    "ml/l, millilitres/litres, milliliters/liters, tsp/tbsp, teaspoons/tablespoons, "
    "min/h, minutes/hours, minute/hour, seconds/minutes, days/weeks, day/week, months/years, "
    "month/year, MB/GB"
)


def _sizes() -> dict[str, list[tuple[Decimal, str]]]:
    sizes: dict[str, list[tuple[Decimal, str]]] = {}
    for base, multiples in _TABLE.items():
        for size, spellings in multiples.items():
            for spelling in spellings.split("|"):
                sizes.setdefault(spelling, []).append((Decimal(size), base))
    return sizes


# A spelling such as "pounds" or "degrees" has more than one meaning.
SIZES = _sizes()
CURRENCIES = ("US$", "$", "€", "£", "¥", "USD", "EUR", "GBP", "JPY")
_PAIRS = [pair.split("/") for pair in _CONFUSIONS.split(", ")]
MISTAKEN_FOR = {second: first for first, second in _PAIRS} | dict(_PAIRS)
