"""A wording: a sentence with a {blank} for each fact."""

import string
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Wording:
    parts: tuple[tuple[str, str | None], ...]  # fixed text, and the fact that follows it
    verbs: Mapping[str, tuple[str, str]]  # a fact's past and base form, from {fact:paid|pay}

    @property
    def facts(self) -> list[str]:
        return [fact for _, fact in self.parts if fact is not None]

    def inflect(self, fact: str, spelling: str) -> str:
        """Join an auxiliary such as "did not" to this wording's verb. Other facts stay as given."""
        if fact not in self.verbs:
            return spelling
        past, base = self.verbs[fact]
        if spelling == "did":
            return past
        first, space, rest = past.partition(" ")
        if spelling == "did not" and first in ("was", "were"):
            return f"{first} not{space}{rest}"
        return f"{spelling} {base}"

    def fill(self, phrases: Mapping[str, str]) -> str:
        return "".join(text + (phrases[fact] if fact else "") for text, fact in self.parts)


def parse_wording(sentence: str) -> Wording:
    """Only the braces are borrowed from `str.format`: nothing in them is ever evaluated."""
    try:
        fields = list(string.Formatter().parse(sentence))
    except ValueError:
        raise ValueError(
            "a brace has no partner. Write a fact as {name}, and a real brace twice"
        ) from None
    verbs = {}
    for _, fact, forms, conversion in fields:
        if fact and (forms or conversion):
            past, _, base = (form.strip() for form in (forms or "").partition("|"))
            if conversion or not past or not base or "|" in base:
                raise ValueError(f"write {{{fact}}}, or for a verb {{{fact}:paid|pay}}")
            verbs[fact] = past, base
    return Wording(tuple((text, fact) for text, fact, _, _ in fields), verbs)
