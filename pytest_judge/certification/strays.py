"""Stray texts: one row's text beside another row's reference, which no head may learn to pass.

Where every labelled error is a contradiction, a head would take "contradicts nothing" for PASS,
and then pass an error message. Strays only shape a fit, and are never evidence.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from pytest_judge.deciding.design import Member
from pytest_judge.deciding.opinions import Ask, Opinion
from pytest_judge.errors import CrashError, JudgeError
from pytest_judge.records import Item

ROWS_A_STRAY = 10


def strays_of(items: Sequence[Item]) -> list[Item]:
    """The items come in random order, so neighbours are unrelated."""
    right = [item for item in items if item.label == "pass"]
    strays = [
        replace(
            host,
            number=hash((host.number, guest.number)),
            text=guest.text,
            label="fail",
            options=(),
            group=host.reference_group,
        )
        for host, guest in zip(right[::2], right[1::2], strict=False)
        if host.reference_group != guest.reference_group and host.text != guest.text
    ]
    return strays[: len(items) // ROWS_A_STRAY]


def opinions_on(strays: Sequence[Item], member: Member, ask: Ask) -> Sequence[Opinion]:
    """No answers from a judge that refuses them, as one that looks its pairs up will."""
    try:
        return ask(member, strays)
    except CrashError:
        raise
    except JudgeError:
        return [Opinion(math.nan)] * len(strays)
