"""English names of days, months and numbers. The calendar module's would follow the locale."""


def words(listed: str) -> tuple[str, ...]:
    return tuple(listed.split())


WEEKDAYS = words("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
WORKDAYS = WEEKDAYS[:5]
MONTHS = words(
    "January February March April May June July August September October November December"
)
SMALL_NUMBERS = words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
TENS = words("twenty thirty forty fifty sixty seventy eighty ninety")
