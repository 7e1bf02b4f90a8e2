"""Tries ways of scoring that compare no facts, and reports any that beats chance."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

lazy from scipy.stats import mannwhitneyu

from pytest_judge.analysis.audit.findings import Finding, items_of, judged
from pytest_judge.analysis.statistics import binomial_test
from pytest_judge.items.generated.solvers import (
    CONSENSUS_SOLVERS,
    SURFACE_SOLVERS,
    Solver,
    expected_score,
    words_in,
)
from pytest_judge.questions.framings import FRAMINGS
from pytest_judge.records import Item, Question
from pytest_judge.support.counting import grouped

# A shortcut is an edge over chance that is both this large and this unlikely to be luck. An audit
# makes dozens of such tests, and a sound task must pass them all.
_SOLVER_EDGE = 0.05
_AUC_EDGE = 0.10
_LUCK = 1e-4
_SHOWN_ONLY = "shown, never failed"


class _Try(NamedTuple):
    level: int
    score: float
    chance: float


def find_shortcuts(questions: Sequence[Question]) -> Iterator[Finding]:
    # One run, because the runs of an item are not independent.
    asked = [each for each in questions if each.item and each.run == 1 and not each.probe]
    if lettered := [each for each in asked if each.options]:
        yield _one_letter(lettered)
    picks = {each.number: each for each in lettered if FRAMINGS[each.framing].needs_rewording}
    if picks:
        for name, solver in {**SURFACE_SOLVERS, **CONSENSUS_SOLVERS}.items():
            yield _solver_finding(name, [_solve(solver, each) for each in picks.values()])
    items = items_of([each for each in asked if each.pass_letter or not each.options])
    if {item.label for item in items} == {"pass", "fail"}:
        generated = all(item.source == "generated" for item in items)
        yield _cue("length", lambda item: len(item.text), items, can_fail=generated)
        if generated:
            yield _cue("shared wording", _shared_wording, items, can_fail=True)
        # A changed fact is a changed word, so this cue is in part the skill itself.
        yield _cue("word overlap", lambda item: _overlap(item, set()), items, can_fail=False)


def _solve(solver: Solver, question: Question) -> _Try:
    assert question.item is not None
    by_text = {option.text: option for option in question.item.options}
    shown = [by_text[text] for text in question.options.values()]
    score = expected_score(solver, shown, list(question.options).index(question.expected))
    return _Try(question.item.level, score, 1 / len(shown))


def _solver_finding(name: str, tries: Sequence[_Try]) -> Finding:
    check = f"solver: {name}"
    if name in CONSENSUS_SOLVERS:
        return Finding(check, True, f"scores {_score(tries)}; {_SHOWN_ONLY}")
    return judged(check, (f"scores {edge}" for edge in _edges(tries)), f"scores {_score(tries)}")


def _one_letter(questions: Sequence[Question]) -> Finding:
    tries = {
        f"always {letter} in {framing}": [
            _answer(letter, each) for each in group if letter in each.options
        ]
        for framing, group in grouped(questions, lambda each: each.framing).items()
        for letter in sorted({letter for each in group for letter in each.options})
    }
    problems = (f"{habit} scores {edge}" for habit in tries for edge in _edges(tries[habit]))
    best = max(tries, key=lambda habit: fmean(each.score - each.chance for each in tries[habit]))
    sound = f"the best is {best}: {_score(tries[best])}"
    return judged("always one letter scores as chance", problems, sound)


def _answer(letter: str, question: Question) -> _Try:
    """Scored as a judge would be: by the implied verdict, where a pick implies one."""
    assert question.item is not None
    level, share = question.item.level, 1 / len(question.options)
    if question.pass_letter and question.item.label == "fail":
        return _Try(level, letter != question.pass_letter, 1 - share)
    return _Try(level, letter == question.expected, share)


def _score(tries: Sequence[_Try]) -> str:
    score, chance = fmean(each.score for each in tries), fmean(each.chance for each in tries)
    return f"{score:.1%} of {len(tries)} items, where chance is {chance:.1%}"


def _edges(tries: Sequence[_Try]) -> Iterator[str]:
    for where, group in _whole_and_levels(tries):
        score, chance = fmean(each.score for each in group), fmean(each.chance for each in group)
        # Split ties and unequal chances only narrow the spread, so the binomial test is cautious.
        luck = binomial_test(score * len(group), len(group), chance)
        if score - chance > _SOLVER_EDGE and luck < _LUCK:
            yield _score(group) + where


def _cue(
    name: str, measure: Callable[[Item], float], items: Sequence[Item], *, can_fail: bool
) -> Finding:
    """Whether one number about a text tells PASS from FAIL, in either direction."""
    details, problems = [], []
    for where, group in _whole_and_levels(items):
        right = [measure(item) for item in group if item.label == "pass"]
        wrong = [measure(item) for item in group if item.label == "fail"]
        if right and wrong:
            test = mannwhitneyu(right, wrong)
            auc = test.statistic / (len(right) * len(wrong))
            details.append(f"AUC {auc:.2f} over {len(group)} items, where chance is 0.50{where}")
            if can_fail and abs(auc - 0.5) > _AUC_EDGE and test.pvalue < _LUCK:
                problems.append(details[-1])
    sound = details[0] if can_fail else f"{details[0]}; {_SHOWN_ONLY}"
    return judged(f"verdict cue: {name}", problems, sound)


def _shared_wording(item: Item) -> float:
    """Word overlap, leaving out the fact that the item's FAIL text changes or would change."""
    right, wrong, *_ = item.options
    at_stake = [wrong.change.before, wrong.change.after] if wrong.change else []
    # An added claim takes the place of one that the right text shares with the reference.
    at_stake += [value for name, value in right.facts.items() if name not in wrong.facts]
    return _overlap(item, set(words_in(" ".join(at_stake))))


def _overlap(item: Item, ignored: set[str]) -> float:
    reference = set(words_in(item.reference)) - ignored
    return len(reference.intersection(words_in(item.text))) / max(len(reference), 1)


def _whole_and_levels[Levelled: (_Try, Item)](
    things: Sequence[Levelled],
) -> Iterator[tuple[str, Sequence[Levelled]]]:
    """A shortcut at one level can hide in the total, so each level is tried too."""
    yield "", things
    levels = grouped(things, lambda each: each.level)
    if len(levels) > 1:
        yield from ((f", at level {level}", levels[level]) for level in sorted(levels))
