"""Change what an English text claims: swap two names, negate it, or add a claim."""

import random
import re
from collections.abc import Iterator

from pytest_judge.items.english import (
    FIRST_NAMES,
    FUNCTION_WORDS,
    MONTHS,
    SURNAMES,
    WEEKDAYS,
    any_of,
    words,
)
from pytest_judge.items.mutations.hedges import NEGATIVE, UNCERTAIN
from pytest_judge.records import Change

# Only links that are known to run one way. "A married B" and "A and B" survive a swap.
_ONE_WAY_VERBS = words(
    "acquired appointed asked beat beaten billed bought charged coached defeated emailed "
    "employed fired founded gave hired invited invoiced killed lent owed owes owned owns paid "
    "pays received refunded reimbursed repaid replaced sent shipped sold succeeded sued taught "
    "transferred wired"
)
_ONE_WAY_NOUNS = words(
    "child daughter father grandfather grandmother grandson manager mother nephew niece owner "
    "predecessor pupil son student subsidiary successor teacher tributary uncle"
)
NOT_NAMES = (
    *map(str.capitalize, FUNCTION_WORDS - set("dms")),
    *WEEKDAYS,
    *MONTHS,
    "EUR",
    "GBP",
    "USD",
)
_NAME_WORD = rf"(?=[A-ZÀ-ÞĀ-Ž])(?!{any_of(NOT_NAMES)}\b)(?:\w\.|[^\W\d]++(?:[-'’]\w\w++)?+)"
_NAME = rf"(?:(?:Mrs?|Ms|Dr|Prof|St) ?\. )?+{_NAME_WORD}(?: {_NAME_WORD}){{0,4}}+"
_LINK = re.compile(
    rf" (?:(?:has|had|was|is|will be|has been) )?{any_of(_ONE_WAY_VERBS)} "
    r"(?:(?:(?!(?:and|but|or|who|which)\b)\S{1,20}(?<![.,;]) ){0,4}?(?:to|from|by) )?"
    rf"(?=[A-ZÀ-ÞĀ-Ž])| (?:is|was) (?:an?|the) (?:[a-z]{{1,12}} )?{any_of(_ONE_WAY_NOUNS)} of "
    r"(?:the )?"
)
_NAME_BEFORE = re.compile(rf"(?<![\w'’-]){_NAME}$")
_NAME_AFTER = re.compile(rf"{_NAME}(?! ?['’]s|[\w-]| (?:of|de|van|von|\d))")

_PLAIN_FORMS = dict(
    pair.split("/")
    for pair in words(
        "approved/approve arrived/arrive became/become died/die failed/fail moved/move paid/pay "
        "passed/pass received/receive sent/send shipped/ship won/win wrote/write"
    )
)
_NEGATED = re.compile(r"\b(?:is|are|was|were|has|have|had|will|did|does|do)( not)( \w+)")
_AFFIRMED = re.compile(
    r"\b(?P<verb>is|are|was|were|will|(?:has|have|had)(?= been\b))(?: been| be)?"
    r"(?: (?:an?|the|in|on|at))? (?!(?:also|still|then|later|and|but|or|as|to)\b)(?P<claim>\w{3,})"
)
_ACTED = re.compile(rf"(?:\b[A-Z]\w*+|\b(?:he|she|they|we)) (?P<verb>{any_of(_PLAIN_FORMS)})\b")

# Each names someone whom the reference does not, so none can be supported.
_ADDITIONS = (
    "This was confirmed by {name}.",
    "{name} first reported this.",
    "{name} later wrote a book about it.",
    "The details came from {name}.",
    "{name} has disputed this.",
    "It was the subject of a study by {name}.",
    "{name} was involved from the start.",
    "A review by {name} reached the same conclusion.",
    "The idea goes back to {name}.",
    "{name} is in charge of the matter.",
)


def name_swaps(
    text: str, reference: str, rng: random.Random, verbatim: bool = False
) -> Iterator[tuple[str, Change]]:
    """Copies of `text` with two names exchanged, where `reference` has each of them once.

    With `verbatim`, `reference` must also link them in the very same words.
    """
    links = list(_LINK.finditer(text))
    for link in rng.sample(links, min(len(links), 10)):
        first = _NAME_BEFORE.search(text, max(link.start() - 100, 0), link.start())
        second = _NAME_AFTER.match(text, link.end())
        if not (first and second):
            continue
        before = text[first.start() : second.end()]
        once = all(
            each.count(name[0]) == 1 for name in (first, second) for each in (text, reference)
        )
        if once and (before in reference or not verbatim):
            after = second[0] + link[0] + first[0]
            yield (
                text[: first.start()] + after + text[second.end() :],
                Change("names", "swapped names", before, after),
            )


def negations(text: str, reference: str, rng: random.Random) -> Iterator[tuple[str, Change]]:
    """Copies of `text` with a "not" added or removed, where `reference` makes the same claim."""
    lowered, lowered_reference = text.lower(), reference.lower()
    if any("?" in each or UNCERTAIN.search(each) for each in (lowered, lowered_reference)):
        return
    negatives = len(NEGATIVE.findall(lowered)), len(NEGATIVE.findall(lowered_reference))
    if negatives == (1, 1):
        match = _NEGATED.search(text)
        if match and match[2] not in (" only", " just", " yet") and match[0] in reference:
            yield _rewritten(match, 1, "")
    elif negatives == (0, 0):
        stated = set(re.findall(r"\w+", reference))
        for match in _AFFIRMED.finditer(text):
            if match["claim"] in stated:
                yield _rewritten(match, "verb", f"{match['verb']} not")
        for match in _ACTED.finditer(text):
            if match["verb"] in stated:
                yield _rewritten(match, "verb", f"did not {_PLAIN_FORMS[match['verb']]}")


def additions(text: str, reference: str, rng: random.Random) -> Iterator[tuple[str, Change]]:
    """`text` with one more sentence, which `reference` does not support."""
    known = f"{reference} {text}".lower()
    if surnames := [name for name in SURNAMES if name.lower() not in known]:
        name = f"{rng.choice(FIRST_NAMES)} {rng.choice(surnames)}"
        claim = rng.choice(_ADDITIONS).format(name=name)
        stop = "." if text.rstrip()[-1:].isalnum() else ""
        yield f"{text.rstrip()}{stop} {claim}", Change("claim", "added claim", "", claim)


def _rewritten(match: re.Match[str], group: str | int, replacement: str) -> tuple[str, Change]:
    text, (start, end) = match.string, match.span(group)
    after = text[match.start() : start] + replacement + text[end : match.end()]
    return text[:start] + replacement + text[end:], Change("claim", "negated", match[0], after)
