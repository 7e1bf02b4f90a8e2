"""The option that a reply with no letter gives in words of its own."""

import functools
import re
from collections import Counter
from collections.abc import Mapping
from difflib import SequenceMatcher

lazy from snowballstemmer import stemmer

from pytest_judge.graders.sentences import DOUBT, NEGATION, SENTENCE_END, wording

_MAX_CHARACTERS = 5000  # stemming is slow, and a longer reply has more than one thing to say

_STEP_NUMBER = wording(r"^(?:step )?\d+[.):] ")
_WORD = re.compile(r"""[^\s.,;:!?"'()=]+(?:[.,:]\d+)*(?: (?:hundred|thousand|[mb]illion))?""")
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"n't\b|\b(?:no|none|never|cannot)\b", " not"),
        (r"'s\b|(?<=\d),(?=\d{3})|\.0+\b", ""),
        (r"(\.\d*[1-9])0+\b", r"\1"),
        (r" ?%", " percent"),
        (r" ?°", " degrees "),
        (r"(?<=\d)(?=[a-z]{2})", " "),
        (r" ([+/^×]) ", r"\1"),  # "x + 4" does not give 4
    )
]
_FILLER = re.compile(
    r"an?|the|of|to|in|into|on|at|for|with|and|that|it|its|his|her|their|they|them|he|she|"
    r"be|is|are|was|were|will|would|has|have|do|does|yes|all|above"
)
_CONCLUDES = wording(
    r"^(?:so|overall|in (?:conclusion|summary|short))\b|, so\b|"
    r"\b(?:therefore|thus|hence|answer|(?:above|given) (?:choices|options))\b"
)
_ASIDE = re.compile(r",? (?:because|since|whereas|rather than|instead of) |, (?:as|which|where) ")
_UNCOMMITTED = re.compile(
    r"\b(?:sorry|question|reference|text|asks?|says?|let|consider|check|need to|but|however|"
    r"although|unlike|except|instead|rather|could|may|wrong|incorrect|unlikely|less likely|"
    r"out|eliminat\w+|wait|first|example)\b|:$"
)


def paraphrased(text: str, options: Mapping[str, str]) -> str | None:
    """The one option whose words the reply affirms, in its conclusion or else as it opens."""
    if len(text) > _MAX_CHARACTERS:
        return None
    said = SENTENCE_END.split(_STEP_NUMBER.sub("", text.lower()))
    place = max((n for n, each in enumerate(said) if _CONCLUDES.search(each)), default=0)
    sentence, rest = said[place], " ".join(said[place + 1 :])
    if rest and not rest.endswith((".", "!")):
        return None  # it had more to say
    wanted = {letter: _words(option) for letter, option in options.items()}
    for claim in (_ASIDE.split(sentence)[0], sentence):
        words = _words(claim)
        if given := [letter for letter, option in wanted.items() if _gives(words, option)]:
            letter = max(given, key=lambda each: len(wanted[each]))
            rivals = [option for each, option in wanted.items() if each != letter]
            alone = _stands_alone(wanted[letter], rivals, words + _words(rest))
            return letter if alone and _affirms(claim, options[letter]) else None
    return None


def _gives(words: list[str], option: list[str]) -> bool:
    """Three in four of the option's words are here, in order and close together."""
    blocks = SequenceMatcher(None, option, words, autojunk=False).get_matching_blocks()
    places = [place for _, start, size in blocks for place in range(start, start + size)]
    found = {words[place] for place in places}
    return (
        bool(found - {"not"})
        and len(places) >= 0.75 * len(option)
        and places[-1] - places[0] <= 1.5 * len(option)
        and ("not" in found) == ("not" in option)
    )


def _stands_alone(option: list[str], rivals: list[list[str]], words: list[str]) -> bool:
    """No rival has half of its distinctive words here, and no other number comes later."""
    numbers = _numbers(option)
    if numbers and _numbers(words)[-len(numbers) :] != numbers:
        return False
    if any(_are_twins(option, rival) for rival in rivals):
        return False
    uses = Counter(word for each in (option, *rivals, ["not"]) for word in set(each))
    for rival in rivals:
        own = {word for word in rival if uses[word] == 1} or set(rival) - {*option, "not"}
        if own and 2 * len(own.intersection(words)) >= len(own):
            return False
    return True


def _are_twins(one: list[str], two: list[str]) -> bool:
    """Options that differ in a detail or in word order, which only a quotation tells apart."""
    shared = len(set(one) & set(two))
    return set(one) == set(two) or (shared >= 3 and 2 * shared >= min(len(one), len(two)))


def _affirms(claim: str, option: str) -> bool:
    """Whether the claim has no more denials and reservations than the option itself has."""
    return all(
        len(pattern.findall(claim)) <= len(pattern.findall(option))
        for pattern in (NEGATION, DOUBT, _UNCOMMITTED)
    )


def _numbers(words: list[str]) -> list[str]:
    return [word for word in words if re.search(r"\d", word)]


def _words(text: str) -> list[str]:
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return [_stem(word) for word in _WORD.findall(text) if not _FILLER.fullmatch(word)]


@functools.lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    return str(stemmer("english").stemWord(word))
