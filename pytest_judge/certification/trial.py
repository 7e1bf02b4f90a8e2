"""What both kinds of promise share: the rows that test a checker, and how a test ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pytest_judge.certification.evidence import Evidence
from pytest_judge.deciding.certificate import Tally
from pytest_judge.deciding.decisions import decide
from pytest_judge.deciding.design import Design
from pytest_judge.deciding.opinions import Ask
from pytest_judge.records import Item, Label

DEFAULT_BUDGET = 1200
ROUND = 8  # items asked between two looks

type Unit = Sequence[Item]  # rows of one label that may stand or fall together


@dataclass(frozen=True)
class Fresh:
    """The texts of one label that nothing was fitted on, in random order."""

    units: Sequence[Unit]
    largest: int  # the rows of the file's largest unit
    shares_units: bool = False  # with texts of the other label

    @property
    def texts(self) -> int:
        return sum(map(len, self.units))


@dataclass(frozen=True)
class Trial:
    ending: Literal["kept", "broken", "out of budget", "out of data"]
    design: Design
    evidence: Mapping[Label, Evidence]
    items: Sequence[Item]
    accepted: float | None = None  # the share that was proven, under a limit on let_through

    @property
    def tallies(self) -> dict[Label, Tally]:
        return {label: evidence.total for label, evidence in self.evidence.items()}


def tallied(design: Design, units: Sequence[Unit], ask: Ask) -> list[Tally]:
    decisions = iter(decide(design, [item for unit in units for item in unit], ask))
    return [Tally.of([next(decisions).verdict for _ in unit], unit[0].label) for unit in units]
