"""The questions that every contender answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pytest_judge.deciding.design import Member
from pytest_judge.questions.framings import complete_prompt
from pytest_judge.questions.plans import DEFAULT_ITEMS, Plan, task_item, write_questions
from pytest_judge.questions.prompts import Prompt
from pytest_judge.questions.tasks import Task, builtin_task_files, load_task
from pytest_judge.records import ChatRequest, Item, Question

_EXPLAIN = Prompt(
    template="Reference: {reference}\n\nText: {text}\n\nExplain step by step, in detail, how each "
    "fact of the text compares with the reference. Then reply PASS or FAIL."
)
SENTENCES_A_DOCUMENT = 60  # about 2,000 tokens
_TEXTS_A_DOCUMENT = 3


@dataclass(frozen=True)
class Workload:
    questions: Sequence[Question]
    warm_up: ChatRequest | None = None  # given: the worked examples are computed beforehand
    member: Member | None = None  # given: we answer through a Checker
    in_turn: bool = False  # each question waits for the answer to the last

    @property
    def requests(self) -> list[ChatRequest]:
        return [question.request for question in self.questions]


def framing(plan: Plan) -> Workload:
    return _tasks([load_task(builtin_task_files()["framing"])], plan)


def all_tasks(plan: Plan) -> Workload:
    return _tasks(map(load_task, builtin_task_files().values()), plan)


def long_replies(plan: Plan) -> Workload:
    return _tasks([Task(name="long", prompt=_EXPLAIN)], plan)


def check_many(plan: Plan) -> Workload:
    return _checks(_items(plan.items or DEFAULT_ITEMS, plan), plan)


def check(plan: Plan) -> Workload:
    return replace(check_many(plan), in_turn=True)


def documents(plan: Plan) -> Workload:
    """Checks in turn, of a few sentences against each long reference."""
    checks = []
    items = _items((plan.items or 3) * SENTENCES_A_DOCUMENT, plan)
    for start in range(0, len(items), SENTENCES_A_DOCUMENT):
        sentences = items[start : start + SENTENCES_A_DOCUMENT]
        document = " ".join(item.reference for item in sentences)
        checks += [replace(item, reference=document) for item in sentences[:_TEXTS_A_DOCUMENT]]
    return replace(_checks(checks, plan), in_turn=True)


WORKLOADS = {
    "framing": framing,
    "all": all_tasks,
    "long": long_replies,
    "check": check,
    "check-many": check_many,
    "documents": documents,
}


def _tasks(tasks: Iterable[Task], plan: Plan) -> Workload:
    questions = (question for task in tasks for question in write_questions(task, plan).questions)
    return Workload(list({q.request: q for q in questions if not q.request.alone}.values()))


def _items(count: int, plan: Plan) -> list[Item]:
    return [task_item(Task(name="check"), plan.seed, number) for number in range(count)]


def _checks(items: Sequence[Item], plan: Plan) -> Workload:
    prompt = complete_prompt("scored", Prompt())
    member = Member(model="judge", framing="scored", prompt=prompt, max_tokens=1)
    warm_up = member.question(task_item(Task(name="warm-up"), plan.seed, 0)).request
    return Workload([member.question(item) for item in items], warm_up, member)
