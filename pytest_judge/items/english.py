"""English words by kind. The calendar module's names would follow the locale."""

import re
from collections.abc import Iterable

from pytest_judge.support.counting import grouped


def words(listed: str) -> tuple[str, ...]:
    return tuple(listed.split())


def any_of(spellings: Iterable[str]) -> str:
    """A pattern for the longest of `spellings` that fits."""
    longest_first = sorted(spellings, key=len, reverse=True)
    # `re` tries alternatives one by one, so one look at the first letter rules out a whole group.
    groups = grouped(longest_first, lambda spelling: spelling[0].casefold()).values()
    branches = (
        f"(?=[{re.escape(''.join(dict.fromkeys(each[0] for each in group)))}])"
        f"(?:{'|'.join(map(re.escape, group))})"
        for group in groups
    )
    return f"(?:{'|'.join(branches)})"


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
ORDINALS = words(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth "
    "fortieth fiftieth sixtieth seventieth eightieth ninetieth"
)
FIRST_NAMES = words(
    "Aiko Amara Anton Bruno Carla Chen Dalia Diego Elena Emil Farah Felix Greta Hana Hugo Imani "
    "Ivan Jonas Kofi Lena Luca Maya Mateo Nadia Omar Paula Priya Rafael Rosa Sven Tariq Vera"
)
SURNAMES = words(
    "Abbas Adler Baker Costa Dubois Evans Fischer Garcia Haddad Ito Jensen Khan Larsen Lopez "
    "Mensah Meyer Moreau Novak Okafor Park Patel Petrov Quinn Reyes Rossi Sato Silva Torres Weber"
)
# Words that name nothing and claim nothing by themselves. "Not" and "never" do claim something.
FUNCTION_WORDS = frozenset(
    words(
        "a about additionally after all also although am an and any are as at be because been "
        "before being between both but by can could d did do does during each finally for from "
        "furthermore had has have he her here hers him his how however i if in into is it its "
        "just last later ll m may me meanwhile might moreover must my of on onto or other our "
        "overall re s she should since so some such than that the their them then there therefore "
        "these they this those through thus to today too us ve very was we were what when where "
        "whether which while who whom whose why will with would yes yesterday you your"
    )
)
