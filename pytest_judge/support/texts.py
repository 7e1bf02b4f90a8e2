"""Users' texts: when one is empty, and how several passages make one reference."""

import unicodedata
from collections.abc import Iterable

# Fillers that Unicode files under letters and symbols, though they show nothing.
_FILLERS = "\u115f\u1160\u2800\u3164\uffa0"


def is_blank(text: str) -> bool:
    """Whether nothing shows: it holds only spaces, controls, format characters and bare marks."""
    return all(unicodedata.category(each)[0] in "CMZ" or each in _FILLERS for each in text)


def join_passages(passages: Iterable[str]) -> str:
    return "\n\n".join(passage for passage in passages if not is_blank(passage))
