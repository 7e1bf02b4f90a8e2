"""Checks that a task's scores can only be earned by comparing facts. No model is needed."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from string import ascii_uppercase

from pytest_judge.analysis.audit.findings import Finding, items_of, judged
from pytest_judge.analysis.audit.graders import check_graders
from pytest_judge.analysis.audit.shortcuts import find_shortcuts
from pytest_judge.items.generated.solvers import words_in
from pytest_judge.items.relations import RELATIONS
from pytest_judge.records import Item, Question, Statement
from pytest_judge.support.counting import grouped

# Letters are dealt in blocks, and the last block may be partly used.
_POSITION_SLACK = 2


def quick_checks(questions: Sequence[Question]) -> list[Finding]:
    """The exact checks of one task's structure, in linear time and at any size."""
    items = items_of(questions)
    if not items:
        return []
    findings = [_label_balance(items)]
    if generated := [item for item in items if item.source == "generated"]:
        for check, find in _ITEM_CHECKS.items():
            problems = (f"item {item.number}: {each}" for item in generated for each in find(item))
            findings.append(judged(check, problems, f"true of all {len(generated)} items"))
    # A probe's order is unbalanced on purpose, or a copy.
    lettered = [each for each in questions if each.options and not each.probe]
    if lettered:
        findings.append(_position_balance("right option", lettered, lambda each: each.expected))
    if checked := [each for each in lettered if each.pass_letter]:
        findings.append(_position_balance("checked text", checked, lambda each: each.pass_letter))
    return findings


def full_audit(questions: Sequence[Question]) -> list[Finding]:
    """Every check that applies. The solvers need 1,000 items or so to see a small edge."""
    return [*quick_checks(questions), check_graders(questions), *find_shortcuts(questions)]


def _label_balance(items: Sequence[Item]) -> Finding:
    """Users' own pairs are what they are: their balance is shown, and never fails."""
    counts = []
    balanced = True
    groups = grouped(items, lambda item: (item.source, item.level))
    for (source, level), group in sorted(groups.items()):
        passes = sum(item.label == "pass" for item in group)
        balanced &= source != "generated" or 2 * passes == len(group)
        name = f"level {level}" if level else source
        counts.append(f"{name}: {passes} PASS, {len(group) - passes} FAIL")
    return Finding("PASS and FAIL are balanced", balanced, "; ".join(counts))


def _changed_facts(item: Item, option: Statement) -> list[str]:
    """A fact left out is a change only where the relation needs every fact."""
    needed = item.facts if RELATIONS[item.relation].needs_every_fact else ()
    names = sorted({*needed, *option.facts})
    return [name for name in names if item.facts.get(name) != option.facts.get(name)]


def _rewording_problems(item: Item) -> Iterator[str]:
    right = item.options[0]
    if words_in(right.text) == words_in(item.reference):
        yield f"the right text repeats the reference {item.reference!r}. Vary the wordings more"
    if _changed_facts(item, right):
        yield f"the right text {right.text!r} changes a fact of {item.reference!r}"


def _repeated_options(item: Item) -> Iterator[str]:
    for index, option in enumerate(item.options):
        for earlier in item.options[:index]:
            if option.facts == earlier.facts or option.text == earlier.text:
                yield f"{earlier.text!r} and {option.text!r} state the same facts"


def _change_problems(item: Item) -> Iterator[str]:
    for option in item.options[1:]:
        changed = _changed_facts(item, option)
        before, after = (
            [facts.get(name) for name in changed] for facts in (item.facts, option.facts)
        )
        swapped = len(changed) == 2 and before == after[::-1]  # who did it to whom is one fact
        if option.text == item.reference:
            yield f"the wrong text {option.text!r} is the reference itself"
        elif len(changed) != 1 and not swapped:
            yield f"the wrong text {option.text!r} changes {' and '.join(changed) or 'nothing'}"


def _label_problems(item: Item) -> Iterator[str]:
    fitting = item.options[:1] if item.label == "pass" else item.options[1:]
    if all(item.text != option.text for option in fitting):
        yield f"{item.text!r} is labelled {item.label.upper()}, which its facts do not bear out"


_ITEM_CHECKS: Mapping[str, Callable[[Item], Iterator[str]]] = {
    "a right text is a true rewording": _rewording_problems,
    "no two options state the same facts": _repeated_options,
    "a wrong text differs in exactly one fact": _change_problems,
    "labels follow from the facts": _label_problems,
}


def _position_balance(
    what: str, questions: Sequence[Question], letter_of: Callable[[Question], str | None]
) -> Finding:
    """Checked for each label and run apart, since a habit that pays on one label is a shortcut."""
    problems = []
    for where, group in grouped(questions, _place).items():
        for size, alike in grouped(group, lambda each: len(each.options)).items():
            seen = Counter(map(letter_of, alike))
            counts = {letter: seen[letter] for letter in ascii_uppercase[:size]}
            # An item with another number of options leaves a gap in its block.
            slack = _POSITION_SLACK + len(group) - len(alike)
            if max(counts.values()) - min(counts.values()) > slack:
                spread = ", ".join(f"{letter} {count}" for letter, count in counts.items())
                problems.append(f"{where}: the {what} stands at {spread}")
    sound = "true of each framing, run, level and label"
    return judged(f"the {what} stands at every letter alike", problems, sound)


def _place(question: Question) -> str:
    item = question.item
    assert item is not None
    level = f" at level {item.level}" if item.level else ""
    return f"{question.framing}, run {question.run}, {item.label.upper()} items{level}"
