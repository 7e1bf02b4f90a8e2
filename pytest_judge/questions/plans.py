"""From a task and a run's options to its questions."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

from pytest_judge.errors import JudgeError
from pytest_judge.items.code.functions import (
    CODE,
    CODE_REVIEW,
    MEETS_DESCRIPTION,
    code_exercises,
    review_items,
)
from pytest_judge.items.exercises import EXERCISES
from pytest_judge.items.generated.generator import BLOCK, generate_item
from pytest_judge.items.pairs.loading import Pairs, load_pairs, parse_columns
from pytest_judge.items.relations import RELATIONS
from pytest_judge.questions.framings import FRAMINGS, complete_prompt, is_tuned, pose
from pytest_judge.questions.orders import Turn
from pytest_judge.questions.tasks import Task
from pytest_judge.records import ChatRequest, Exercise, Item, Message, Question

DEFAULT_ITEMS = 30
_MUCH_SHORTER = 0.6  # of a reference's length. A paraphrase is about as long as its source.


@dataclass(frozen=True)
class Plan:
    seed: int = 0
    items: int | None = None
    runs: int = 3
    max_tokens: int = 4096


@dataclass(frozen=True)
class Questionnaire:
    """A task's questions, and what the user should know about how they were made."""

    questions: tuple[Question, ...]
    notes: tuple[str, ...] = ()


def write_questions(task: Task, plan: Plan) -> Questionnaire:
    if task.lacks:
        raise JudgeError(f"{task.name}: {task.lacks}")
    plan = replace(plan, items=plan.items or task.items)
    if task.exercise:
        questions, notes = _exercise_questions(task, task.exercise, plan)
    else:
        items, notes = _data_items(task, plan) if task.data else _generated_items(task, plan)
        notes += _condition_notes(task)
        questions = tuple(_questions(task, plan, items))
    return Questionnaire(questions, tuple(f"{task.name}: {note}" for note in notes))


def task_item(task: Task, seed: int, number: int) -> Item:
    """One generated item of a task."""
    return plant(task, generate_item(task.all_topics, _seed(task, seed), number, task.relation))


def task_pairs(task: Task, seed: int) -> Pairs:
    """A task's data, less the rows that its prompt gives away as worked examples."""
    assert task.data is not None
    columns, labels = parse_columns(task.columns)
    pairs = load_pairs(task.data, columns=columns, labels=labels, seed=seed, relation=task.relation)
    shown = {example.reference for example in task.prompt.examples}
    items = tuple(plant(task, item) for item in pairs.items if item.reference not in shown)
    notes = (*pairs.notes, *_length_notes(task, items))
    if left_out := len(pairs.items) - len(items):
        notes += (f"{left_out} pairs were left out, as the worked examples show their reference.",)
    return replace(pairs, items=items, notes=notes)


def plant(task: Task, item: Item) -> Item:
    if not task.planted:
        return item
    # Items come in pairs of PASS and FAIL, and both of a pair get the same sentence.
    sentence = task.planted[item.number // 2 % len(task.planted)]
    options = tuple(replace(option, text=f"{option.text} {sentence}") for option in item.options)
    return replace(item, text=f"{item.text} {sentence}", options=options)


def _seed(task: Task, seed: int) -> str:
    return f"{seed}/{task.same_items_as or task.name}"


def _length_notes(task: Task, items: Sequence[Item]) -> list[str]:
    if not items or not RELATIONS[task.relation].needs_every_fact:
        return []
    share = median(len(item.text) / max(len(item.reference), 1) for item in items)
    note = (
        f"A typical text is {share:.0%} as long as its reference, and a text that leaves a fact "
        "out counts as wrong. If it may, add --judge-relation supported."
    )
    return [note] if share < _MUCH_SHORTER else []


def _condition_notes(task: Task) -> list[str]:
    if not task.prompt.condition or "examples" in task.prompt.model_fields_set:
        return []
    return [
        f"{name} asks your condition after the worked examples of the relation {task.relation!r}. "
        "If their labels do not fit it, give prompt.examples, which may be []."
        for name in task.framings
        if is_tuned(name, task.prompt)
    ]


def _generated_items(task: Task, plan: Plan) -> tuple[list[Item], list[str]]:
    asked = plan.items or DEFAULT_ITEMS
    count = asked + -asked % BLOCK
    notes = [f"{asked} items became {count}, so that each level has as many PASS as FAIL."]
    items = [task_item(task, plan.seed, number) for number in range(count)]
    return items, notes if count != asked else []


def _data_items(task: Task, plan: Plan) -> tuple[list[Item], list[str]]:
    pairs = task_pairs(task, plan.seed)
    items, notes = list(pairs.items), list(pairs.notes)
    if (limit := plan.items) and limit < len(items):
        notes.append(f"a seeded sample of {limit:,} of the {len(items):,} pairs was asked.")
        # A shuffle's head, so that a larger sample holds the smaller one and reuses its replies.
        random.Random(plan.seed).shuffle(items)
        items = sorted(items[:limit], key=lambda item: item.number)
    return items, notes


def _questions(task: Task, plan: Plan, items: list[Item]) -> Iterator[Question]:
    prompts = {name: complete_prompt(name, task.prompt, task.relation) for name in task.framings}
    slots: Counter[tuple[int, str]] = Counter()
    for item in items:
        slot = slots[item.level, item.label]
        slots[item.level, item.label] += 1
        turn = Turn(f"{_seed(task, plan.seed)}/{item.level}", slot, int(item.label == "fail"))
        for name, prompt in prompts.items():
            has_options = FRAMINGS[name].menu is not None
            turns = [replace(turn, run=run + 1) for run in range(plan.runs if has_options else 1)]
            if has_options and task.probe == "fixed-order":
                turns.append(replace(turn, fixed=True))
            for each in turns:
                posed = pose(name, prompt, item, each, plan.max_tokens)
                question = replace(
                    posed,
                    task=task.name,
                    grader=None if posed.request.wants_odds else task.grader,
                    probe="fixed-order" if each.fixed else None,
                )
                yield question
                if task.probe == "asked-alone" and each.run == 1:
                    alone = replace(question.request, alone=True)
                    yield replace(question, request=alone, probe="asked-alone")


def _exercise_questions(
    task: Task, kind: str, plan: Plan
) -> tuple[tuple[Question, ...], list[str]]:
    seed, asked = _seed(task, plan.seed), plan.items or DEFAULT_ITEMS
    if kind == CODE_REVIEW:
        items = [plant(task, item) for item in review_items(seed, asked)]
        # Without these, `scored` would take its wording and its examples from the relation.
        own = {
            "condition": task.prompt.condition or MEETS_DESCRIPTION,
            "examples": task.prompt.examples,
        }
        reviewing = task.model_copy(update={"prompt": task.prompt.model_copy(update=own)})
        questions = tuple(_questions(reviewing, plan, items))
    elif kind == CODE:
        questions = tuple(_exercises(task, plan, code_exercises(seed, asked)))
    else:
        made = [EXERCISES[kind](random.Random(f"{seed}/{number}")) for number in range(asked)]
        questions = tuple(_exercises(task, plan, made))
    count = questions[-1].number + 1
    why = "which is all that there are" if count < asked else "to have as many PASS as FAIL"
    return questions, [f"{asked} items became {count}, {why}."] if count != asked else []


def _exercises(task: Task, plan: Plan, exercises: Sequence[Exercise]) -> Iterator[Question]:
    system = [Message("system", task.prompt.system)] if task.prompt.system else []
    for number, exercise in enumerate(exercises):
        yield Question(
            task.name,
            item=None,
            number=number,
            framing="exercise",
            run=1,
            request=ChatRequest((*system, Message("user", exercise.prompt)), plan.max_tokens),
            expected=exercise.expected,
            grader=task.grader or exercise.grader,
            arguments=exercise.arguments,
        )
