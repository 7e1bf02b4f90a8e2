"""Change what an English sentence claims: swap two names, or negate it."""

import random
import re
from collections.abc import Iterator

from pytest_judge.items.english import MONTHS, WEEKDAYS, words
from pytest_judge.items.mutations.spans import any_of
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
_NOT_NAMES = (
    *words(
        "A After Also Although An And As At Because Before But Finally He Her His However I If "
        "In It Its Last Later Meanwhile My On Our She Since So That The Their Then These They "
        "This Those Today We When Which While Who Yesterday You Your EUR GBP USD"
    ),
    *WEEKDAYS,
    *MONTHS,
)
_NAME_WORD = rf"(?=[A-ZÀ-ÞĀ-Ž])(?!{any_of(_NOT_NAMES)}\b)(?:\w\.|[^\W\d]++(?:[-'’]\w\w++)?+)"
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
_NEGATIVE = re.compile(
    r"\b(?:not|no|never|none|nobody|nothing|neither|nor|cannot|without|hardly|rarely)\b|n['’]t\b"
)
# Under these words a claim and its negation can both be true.
_UNCERTAIN = re.compile(
    r"\b(?:if|whether|unless|whenever|^when|some|many|few|several|a number of|often|sometimes|"
    r"either|might|may(?= [a-z])|could|would|perhaps|maybe|possibly|probably|others?)\b"
)
_NEGATED = re.compile(r"\b(?:is|are|was|were|has|have|had|will|did|does|do)( not)( \w+)")
_AFFIRMED = re.compile(
    r"\b(?P<verb>is|are|was|were|will|(?:has|have|had)(?= been\b))(?: been| be)?"
    r"(?: (?:an?|the|in|on|at))? (?!(?:also|still|then|later|and|but|or|as|to)\b)(?P<claim>\w{3,})"
)
_ACTED = re.compile(rf"(?:\b[A-Z]\w*+|\b(?:he|she|they|we)) (?P<verb>{any_of(_PLAIN_FORMS)})\b")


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
    if any("?" in each or _UNCERTAIN.search(each) for each in (lowered, lowered_reference)):
        return
    negatives = len(_NEGATIVE.findall(lowered)), len(_NEGATIVE.findall(lowered_reference))
    if negatives == (1, 1):
        match = _NEGATED.search(text)
        if match and match[2] not in (" only", " just", " yet") and match[0] in reference:
            yield _rewritten(match, 1, "", "negation removed")
    elif negatives == (0, 0):
        stated = set(re.findall(r"\w+", reference))
        for match in _AFFIRMED.finditer(text):
            if match["claim"] in stated:
                yield _rewritten(match, "verb", f"{match['verb']} not", "negated")
        for match in _ACTED.finditer(text):
            if match["verb"] in stated:
                yield _rewritten(match, "verb", f"did not {_PLAIN_FORMS[match['verb']]}", "negated")


def _rewritten(
    match: re.Match[str], group: str | int, replacement: str, kind: str
) -> tuple[str, Change]:
    text, (start, end) = match.string, match.span(group)
    after = text[match.start() : start] + replacement + text[end : match.end()]
    return text[:start] + replacement + text[end:], Change("claim", kind, match[0], after)
