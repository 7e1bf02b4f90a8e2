"""Replace one name or one content word with another of its kind."""

import functools
import random
import re
from collections.abc import Callable, Iterator, Sequence

lazy from babel import Locale

from pytest_judge.items.english import FIRST_NAMES, SURNAMES, words
from pytest_judge.items.mutations.claim_edits import NOT_NAMES
from pytest_judge.items.mutations.hedges import is_plain_claim
from pytest_judge.items.values.spans import find_spans
from pytest_judge.records import Change

# The words of a group rule each other out, and fit in each other's place.
_RIVALS = """
    increase/decrease increased/decreased increases/decreases increasing/decreasing
    higher/lower highest/lowest larger/smaller largest/smallest large/small longer/shorter
    longest/shortest older/younger oldest/youngest faster/slower better/worse best/worst
    stronger/weaker strong/weak earlier/later cheap/expensive easy/difficult hot/cold warm/cool
    wet/dry heavy/lightweight thick/thin wide/narrow deep/shallow rich/poor happy/unhappy
    good/bad positive/negative public/private legal/illegal safe/dangerous common/rare
    popular/unpopular successful/unsuccessful available/unavailable possible/impossible
    required/optional permanent/temporary natural/artificial ancient/modern urban/rural
    domestic/foreign internal/external indoor/outdoor major/minor upper/lower male/female
    enabled/disabled won/lost wins/loses winner/loser victory/defeat profit/loss
    bought/sold buy/sell buying/selling accepted/rejected approved/rejected agreed/refused
    agrees/refuses passed/failed succeeded/failed started/stopped began/ended
    arrived/departed added/removed imports/exports improved/worsened improve/worsen
    reduce/raise reduces/raises reduced/raised loves/hates love/hate likes/dislikes
    supported/opposed remembered/forgot
    north/south east/west northern/southern eastern/western northeast/southwest northwest/southeast
    morning/evening summer/winter
    father/uncle mother/aunt son/nephew daughter/niece brother/cousin sister/cousin
    husband/brother wife/sister man/woman men/women boy/girl boys/girls king/bishop
    red/blue/green/yellow/purple black/white gold/silver/bronze
    dog/cat/horse/rabbit dogs/cats/horses/rabbits bird/fish/reptile birds/reptiles/insects
    car/bus/truck/bicycle cars/buses/trucks coffee/tea/juice beer/wine chicken/beef/pork
    rice/wheat/corn sugar/salt breakfast/lunch/dinner guitar/piano/violin
    football/tennis/cricket/hockey/basketball/baseball comedy/horror/documentary
    film/novel/opera movie/novel films/novels album/novel song/poem songs/poems
    actor/architect/chemist actress/architect/chemist singer/painter/surgeon
    writer/surgeon/pilot politician/sculptor/dentist doctor/lawyer/plumber
    lake/canal island/peninsula mountain/valley village/city
    school/hospital/prison church/mosque/factory museum/stadium airport/harbour
    email/letter/fax refund/voucher cash/cheque
"""
_PEOPLES = words(
    "American Australian Brazilian British Canadian Chinese Danish Dutch Egyptian English French "
    "German Greek Indian Irish Italian Japanese Korean Mexican Norwegian Polish Portuguese Russian "
    "Spanish Swedish Swiss Turkish"
)
_CITIES = words(
    "Amsterdam Athens Berlin Boston Cairo Chicago Delhi Dublin Lisbon London Madrid Melbourne "
    "Moscow Mumbai Oslo Paris Prague Rome Seattle Sydney Tokyo Toronto Vienna"
)
_COUNTRIES = words("Brazil Canada Chile Egypt Finland Japan Kenya Nepal Peru Poland Spain Vietnam")
# Of peoples, only those that overlap with no other: a Briton may well be English.
_OTHER_PEOPLES = words("Brazilian Danish Egyptian Greek Italian Japanese Korean Polish Turkish")
_NOT_NAMES = frozenset((*NOT_NAMES, *words("Mrs Prof Inc Ltd Corp")))
_WORD = re.compile(r"(?<![\w'’./@-])[^\W\d_]{3,}+(?![\w/@-]|\.\w|['’](?!s\b))")
# A person's name would read as nonsense in "the United States" or "New Jersey".
_NO_PERSON = re.compile(r"\b(?:[Tt]he|[Aa]n?|New|North|South|East|West|United)(?: [A-Z]\w*+)*\Z")
_TRIES = 50


def name_edits(text: str, reference: str, rng: random.Random) -> Iterator[tuple[str, Change]]:
    """Copies of `text` with a name of `reference` replaced by one that neither has."""
    both = f"{reference}\n{text}"
    # A capital marks a name only inside a sentence, and if the word is never written without it.
    inside = set(re.findall(r"(?<=[a-z,] )[A-ZÀ-Þ]\w++", both)) - _NOT_NAMES
    written = set(_WORD.findall(both))
    names = {name for name in inside if name.istitle() and name.lower() not in written}

    def rivals(match: re.Match[str]) -> Sequence[str]:
        if match[0] not in names:
            return ()
        if match[0] in _kinds_of_name():
            return _kinds_of_name()[match[0]]
        if _NO_PERSON.search(text, max(match.start() - 60, 0), match.end()):
            return ()
        return FIRST_NAMES if re.match(" [A-Z]", text[match.end() : match.end() + 2]) else SURNAMES

    return _replacements(text, reference, rng, "name", rivals)


def word_edits(text: str, reference: str, rng: random.Random) -> Iterator[tuple[str, Change]]:
    """Copies of `text` with a word of `reference` replaced by one that rules it out."""
    return _replacements(text, reference, rng, "word", lambda match: _rivals().get(match[0], ()))


def _replacements(
    text: str,
    reference: str,
    rng: random.Random,
    fact: str,
    rivals: Callable[[re.Match[str]], Sequence[str]],
) -> Iterator[tuple[str, Change]]:
    found = list(filter(rivals, _WORD.finditer(text)))
    stated = {match[0]: match for match in _WORD.finditer(reference)} if found else {}
    found = [match for match in found if match[0] in stated]
    if not found:
        return
    # By their first letters, so that "decline" and "declining" are both known.
    known = {word[:5] for word in re.findall(r"\w+", f"{reference} {text}".lower())}
    for match in rng.sample(found, min(len(found), _TRIES)):
        others = [word for word in rivals(match) if word[:5].lower() not in known]
        places = (match, stated[match[0]])
        if not (others and all(is_plain_claim(each.string, *each.span()) for each in places)):
            continue
        if not any(span.start <= match.start() < span.end for span in find_spans(text)):
            other = rng.choice(others)
            article = r"\1n " if other[0] in "aeiouAEIOU" else r"\1 "
            head = re.sub(r"(?<!\w)([Aa])n? \Z", article, text[: match.start()])
            change = Change(fact, f"replaced {fact}", match[0], other)
            yield head + other + text[match.end() :], change


@functools.cache
def _rivals() -> dict[str, list[str]]:
    groups = [group.split("/") for group in words(_RIVALS)]
    return {word: [each for each in group if each != word] for group in groups for word in group}


@functools.cache
def _kinds_of_name() -> dict[str, Sequence[str]]:
    """What replaces a country, a people or a city. Any other name gets a person's."""
    # A continent's code is a number. Its name must not give way to that of a country inside it.
    countries = [name for code, name in Locale("en").territories.items() if code.isalpha()]
    return {
        **dict.fromkeys(countries, _COUNTRIES),
        **dict.fromkeys(_PEOPLES, _OTHER_PEOPLES),
        **dict.fromkeys(_CITIES, _CITIES),
    }
