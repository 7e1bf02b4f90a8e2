"""What the audit reports, and the items that it looks at."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pytest_judge.records import Item, Question


@dataclass(frozen=True)
class Finding:
    check: str
    passed: bool
    detail: str


def judged(check: str, problems: Iterable[str], if_sound: str) -> Finding:
    """A finding that shows the first problem, and counts the others."""
    found = list(problems)
    if not found:
        return Finding(check, True, if_sound)
    return Finding(check, False, found[0] + (f" ({len(found) - 1} more)" if found[1:] else ""))


def items_of(questions: Sequence[Question]) -> list[Item]:
    """Each item once, however many framings and runs ask about it."""
    return list({each.number: each.item for each in questions if each.item}.values())
