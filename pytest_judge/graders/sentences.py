"""Sentences, clauses and names: the units in which every grader reads a reply."""

import re
from collections.abc import Iterable

from pytest_judge.graders.cleaning import answer_text

SENTENCE_END = re.compile(r"""(?<=[.!?])\s|(?<=[.!?]["')])\s|\n""")
NEGATION = re.compile(r"\b(?:no|not|never|none|nothing|neither|nor|cannot|unable|without)\b|n't\b")
DOUBT = re.compile(
    r"\?|\b(?:maybe|perhaps|possibly|might|could be|may (?:be|have|not|still)|if|whether|either"
    r"|unless|unsure|unclear|not (?:sure|certain)|(?:can't|cannot) (?:tell|say|confirm))\b"
)
REASON = re.compile(r"\b(?:because|since|as)\b", re.I)

_MARKDOWN = re.compile(r"[*`#]|\\(?=_)|(?m:^ *(?:[-+•>]|\d\)) )")
_UNDERSCORED = re.compile(r"(?<!\w)(__?)(\S.{0,98}?)\1(?!\.?\w)")  # but not __init__.py
_CLAUSE_END = re.compile(r"[,;]|\b(?:and|but|so|while|whereas|however|although|because|since)\b")


def any_case(pattern: str) -> re.Pattern[str]:
    """A pattern of words in any case, in which `^` and `$` bound a line."""
    return re.compile(pattern, re.I | re.M)


def sentences(reply: str, *, cut_off: bool = False) -> list[str]:
    """The reply's finished sentences and lines, in lower case and without markdown."""
    text = _UNDERSCORED.sub(r"\2", _MARKDOWN.sub("", answer_text(reply))).lower()
    found = SENTENCE_END.split(re.sub(r":\s+none\b", ": none", text))
    # A cut can leave "17" of "175", "tax." of "tax.py", or "succeeded" without its "except".
    finished = found[:-1] if cut_off else found
    return [" ".join(sentence.split()) for sentence in finished if sentence.strip()]


def clauses(sentence: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_END.split(sentence) if clause.strip()]


def name_pattern(names: Iterable[str]) -> re.Pattern[str]:
    """A pattern for any of the names as whole words, with `_` and space taken as one."""
    longest_first = sorted(map(spaced, names), key=len, reverse=True)
    choices = "|".join("[_ ]".join(map(re.escape, name.split())) for name in longest_first if name)
    return re.compile(rf"(?<!\w)(?:{choices or '(?!)'})(?!\w)")


def spaced(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").split())


def bare_words(text: str) -> str:
    """The words alone, with a space at each end, so that `in` finds only whole ones."""
    return f" {' '.join(re.findall(r'[^\W_]+', text.casefold()))} "
