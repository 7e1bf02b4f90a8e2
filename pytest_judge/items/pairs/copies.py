"""Which rows are copies of each other, and so are no new evidence about a judge."""

import heapq
import re
import unicodedata
import zlib
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pytest_judge.records import Item
from pytest_judge.support.counting import grouped

LONG_WORDS = 40  # in anything shorter, one word may be the whole point
REFERENCE_OVERLAP = 0.85
TEXT_OVERLAP = 0.95  # stricter, since one changed word makes a new error to catch

_KEYS = 16
_CANDIDATES = 4
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\w")  # Chinese and Japanese go by the character
_ZERO_WIDTH = re.compile("[\0\xad\u200b-\u200f\u2060\ufeff]")

_CODE = r"(?=[\w./:+-]{0,40}\d)\w[\w./:+-]{0,63}(?<!:)"
_TIMESTAMP = r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d[\d:.,+z-]{0,20}(?: utc)?"
_NAME = r"(?:[^\W\d]{1,20}+(?: (?:id|no|number|at|on)\b)?[.:=]? ?)"  # "ticket", "order no."
_TAG = rf"{_NAME}?#? ?(?:{_TIMESTAMP}|{_CODE}(?: {_CODE})?)"
_BRACKETED_TAG = re.compile(rf" ?[(\[{{<] ?{_TAG} ?[)\]}}>]")
_LEADING_TAG = re.compile(rf"(?:{_TAG}(?::| [-–—|])|{_TIMESTAMP}|#\d+|\d{{1,6}}[.)]) ")
_TRAILING_TAG = re.compile(
    rf"(?:[.!?。][\"'”]?| [-–—|]) {_TAG}\.?$"
    # With nothing to set it off, it must look like a stamp, and not complete a statement.
    r"|(?<!\bis)(?<!\bwas)(?<!\bat)(?<!\bon)(?<!\bto)(?<!:)"
    rf" (?:#\d+|{_TIMESTAMP}|(?=\S*\d)(?=\S*[a-f])[\da-f-]{{16,}}|(?:id|ref)[:=] ?{_CODE})$"
)
_TAIL = 120  # characters in which a trailing tag is sought


def tidy(text: str) -> str:
    """The text without what no reader can see: its spacing and its Unicode form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ZERO_WIDTH.sub("", text))
    return " ".join(text.split())


def plain(text: str) -> str:
    """What is left to tell two texts apart once case and typography are gone too."""
    return tidy(unicodedata.normalize("NFKC", text).casefold())


def mark_copies(items: Sequence[Item]) -> list[Item]:
    """Give each item its `group` and its `original`."""
    groups = list(_first_alike([item.reference for item in items], REFERENCE_OVERLAP))
    questions = list(_first_alike([item.question for item in items], TEXT_OVERLAP))
    originals = list(range(len(items)))
    for places in grouped(
        originals, lambda at: (groups[at], questions[at], items[at].label)
    ).values():
        if len(places) > 1:
            firsts = _first_alike([items[at].text for at in places], TEXT_OVERLAP)
            for at, first in zip(places, firsts, strict=True):
                originals[at] = places[first]
    return [
        item
        if group == at
        else replace(
            item,
            group=items[group].number,
            original=None if original == at else items[original].number,
        )
        for at, (item, group, original) in enumerate(zip(items, groups, originals, strict=True))
    ]


def _first_alike(texts: Sequence[str], overlap: float) -> Iterator[int]:
    """For each text, the place of the first that is nearly it."""
    firsts: dict[str, int] = {}
    long_texts = _ShingleIndex(overlap)
    for at, text in enumerate(texts):
        if text not in firsts:
            core = _untagged(plain(text))
            if core not in firsts:
                firsts[core] = long_texts.first_alike(core, at)
            firsts[text] = firsts[core]
        yield firsts[text]


def _untagged(text: str) -> str:
    core = _BRACKETED_TAG.sub("", text).lstrip()
    if leading := _LEADING_TAG.match(core):
        core = core[leading.end() :]
    if trailing := _TRAILING_TAG.search(core, max(0, len(core) - _TAIL)):
        core = core[: trailing.start()]
    return core.rstrip(" .!?。") or text


class _ShingleIndex:
    """Long texts, found again by the least hashes of their three-word runs.

    A hash names only the first text that had it. The buckets of a MinHash library name them all,
    which takes quadratic time on a log whose texts fill in one template.
    """

    def __init__(self, overlap: float) -> None:
        self._overlap = overlap
        self._owners: dict[int, int] = {}
        self._shingles: dict[int, array[int]] = {}

    def first_alike(self, text: str, place: int) -> int:
        """The place of an earlier text that is nearly this one, or else `place`."""
        words = _WORD.findall(text)
        if len(words) < LONG_WORDS:
            return place
        # The hash of a tuple of integers, unlike a string's, is the same in every process.
        codes = [zlib.crc32(word.encode()) for word in words]
        shingles = set(map(hash, zip(codes, codes[1:], codes[2:], strict=False)))
        keys = heapq.nsmallest(_KEYS, shingles)
        votes = Counter(self._owners[key] for key in keys if key in self._owners)
        for earlier, _ in sorted(votes.most_common(_CANDIDATES)):
            theirs = self._shingles[earlier]
            shared = len(shingles.intersection(theirs))
            if shared >= self._overlap * (len(shingles) + len(theirs) - shared):
                return earlier
        self._shingles[place] = array("q", shingles)
        for key in keys:
            self._owners.setdefault(key, place)
        return place
