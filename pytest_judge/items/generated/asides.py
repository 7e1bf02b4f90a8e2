"""Claims that fit beside any topic, for a reference that says more than its text.

None follows from another or from a topic's facts, so one that the reference lacks is unsupported.
"""

from dataclasses import dataclass
from random import Random

from pytest_judge.items.generated.facts import KINDS

# The kind of its value, the reference's wording, and a text's.
_ASIDES = (
    ("person", "The record was signed by {}.", "{} signed the record."),
    ("person", "Questions about it go to {}.", "{} answers questions about it."),
    ("person", "A copy was sent to {}.", "{} was sent a copy."),
    ("person", "The entry was translated by {}.", "{} translated the entry."),
    ("number", "The report has {} pages.", "There are {} pages in the report."),
    ("number", "The file holds {} photos.", "There are {} photos in the file."),
    ("number", "It is archived on shelf {}.", "Shelf {} is where it is archived."),
    ("amount", "The filing fee was {}.", "Filing it cost {}."),
    ("duration", "Writing it up took {}.", "It took {} to write up."),
    ("time", "The note was printed at {}.", "At {}, the note was printed."),
)


@dataclass(frozen=True)
class Aside:
    fact: str
    in_reference: str
    in_text: str


def draw_asides(rng: Random, count: int) -> list[Aside]:
    asides = []
    for kind, plain, reworded in rng.sample(_ASIDES, count):
        value = KINDS[kind].spell(rng.choice(KINDS[kind].values))[0]
        asides.append(Aside(plain, plain.format(value), reworded.format(value)))
    return asides
