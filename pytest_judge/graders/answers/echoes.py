"""Words that a reply takes from elsewhere, which are never its answer."""

import re

from pytest_judge.graders.cleaning import answer_text, has_stray_tag, plain_characters

_RUN = 3  # words in a row that make a copy; a shorter line must be copied whole
_WORD = re.compile(r"(?<!‹.)[^\W_]+")
# One that opens with an answer may be that answer, as in: I choose "B. tin".
_DOUBLE_QUOTED = r'''"(?=[^‹"]{3})(?:(?<= )"[^"\n]{1,300}"|[^"\n]){1,300}+"'''
_SINGLE_QUOTED = r"'(?=[^‹']{3})(?:(?<= )'[^'\n]{1,300}'|\b'\b|[^'\n]){1,300}+'"
_QUOTATION = re.compile(
    r"(?:(?<=[\w,] )|(?<=says: )|(?<=reads: )|(?<=: )(?=.{1,300}?: ))"
    rf"(?:{_DOUBLE_QUOTED}|{_SINGLE_QUOTED})(?!\w)"
)


def addressed_text(reply: str, *sources: str) -> str:
    """The reply after its thinking, unless one of `sources` could have planted the end of that."""
    return "" if has_stray_tag(reply) and any(map(has_stray_tag, sources)) else answer_text(reply)


def without_echoes(said: str, *sources: str) -> str:
    """`said`, with a blank word in place of each that it copies from one of `sources`."""
    known: set[tuple[str, ...]] = set()
    for source in sources:
        for line in plain_characters(source).split("\n"):
            words = _WORD.findall(line.casefold())
            known.update(_runs(words, 2), _runs(words, _RUN), [tuple(words)])
    return "\n".join(_blank_copies(line, known) for line in said.split("\n"))


def without_quotations(said: str, holding: str = "‹") -> str:
    """Blank what is quoted inside a sentence, if it holds an answer among other words."""
    return _QUOTATION.sub(lambda quoted: '"xx"' if holding in quoted[0] else quoted[0], said)


def _runs(words: list[str], length: int) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + length]) for start in range(len(words) - length + 1)]


def _blank_copies(line: str, known: set[tuple[str, ...]]) -> str:
    words = [word.casefold() for word in _WORD.findall(line)]
    length = min(_RUN, len(words))
    starts = (start for start, run in enumerate(_runs(words, length)) if run in known)
    copied = {start + step for start in starts for step in range(length)}
    places = iter(range(len(words)))
    return _WORD.sub(lambda word: "xx" if next(places) in copied else word[0], line)
