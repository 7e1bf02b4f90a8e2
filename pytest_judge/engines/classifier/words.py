"""Sentences, and the words by which a claim is matched to its evidence."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator

import sentencex  # type: ignore[import-untyped]
import snowballstemmer

_BULLET = re.compile(r"^\s*(?:[-*+•]|#+)\s+")
_NUMBERED = re.compile(r"\s*(\d{1,2})[.)]\s+(?=\S)")
_IDEOGRAPH = "\u3040-\u30ff\u3400-\u9fff"  # written without spaces, so each counts as a word
_WORD = re.compile(rf"\d+(?:[.,]\d+)*|[{_IDEOGRAPH}]|[^\W\d_{_IDEOGRAPH}]+")
_POINTS_BACK = re.compile(
    r"(?i:this|these|those|his|her|its|their|he|she|it|they)\b"
    r"|(?:\S+ ){1,3}(?:he|she|it|they)\b"
)
_GRAMMAR = frozenset(
    """a an the and or but of to in on at for with by from as is are was were be been being it its
    this that these those there here he she they we you i his her their our your my him them us me
    do does did have has had will would can could may might should not no so if then than also
    which who what when where how why s t m ll ve re d""".split()  # noqa: SIM905
)


def sentences(text: str) -> list[str]:
    """Each line's sentences, without the marks of a list."""
    lines = _unnumbered(_BULLET.sub("", line) for line in _unwrapped(text))
    found = (sentence.strip() for line in lines for sentence in sentencex.segment("en", line))
    return [sentence for sentence in found if re.search(r"\w", sentence)]


def terms(text: str) -> frozenset[str]:
    """The stems of its numbers and words, but for those that only hold a sentence together."""
    return frozenset(_stems(text))


def neighbours(text: str) -> frozenset[tuple[str, str]]:
    """Each term with the one after it."""
    return frozenset(itertools.pairwise(_stems(text)))


def points_back(sentence: str) -> bool:
    """Whether a pronoun is among its first words, so that it needs an earlier sentence."""
    return bool(_POINTS_BACK.match(sentence))


def _unwrapped(text: str) -> list[str]:
    """The lines, with those joined again that were broken in the middle of a sentence."""
    return re.sub(r"(?<=[\w,]) ?\r?\n(?=[a-z])", " ", text).splitlines()


def _unnumbered(lines: Iterable[str]) -> Iterator[str]:
    """A number counts a list only if it continues one: "42. That is all." states a value."""
    counted = 0
    for line in lines:
        number = _NUMBERED.match(line)
        if number and int(number[1]) <= counted + 1:
            counted = max(counted, int(number[1]))
            line = line[number.end() :]
        yield line


def _stems(text: str) -> list[str]:
    return [_stem(word) for word in _WORD.findall(text.lower()) if word not in _GRAMMAR]


@functools.lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    # A stemmer keeps its word in itself, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word[:40]))
