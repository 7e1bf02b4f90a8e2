"""One certification, from the judges given to a certificate or a refusal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pytest_judge.certification.calibration import CERTIFIABLE, Tried, calibrate, ways_to_ask
from pytest_judge.certification.certificate import Certificate, CertifiedModel, Direction
from pytest_judge.certification.design import Design, Member, decide
from pytest_judge.certification.promise import LABELS, Tally, texts_needed
from pytest_judge.certification.selection import Outlook
from pytest_judge.certification.sequential import DEFAULT_BUDGET, Trial, pooled, run_trial
from pytest_judge.certification.supply import Supply, gather
from pytest_judge.errors import JudgeError
from pytest_judge.questions.plans import Plan, write_sheet
from pytest_judge.questions.tasks import Task, builtin_task_files, load_task
from pytest_judge.records import Item, Label, Result
from pytest_judge.running.judge import Judge
from pytest_judge.running.progress import Say
from pytest_judge.support.functions import fingerprint

# A candidate with less chance than this, even in an ample test, is not worth any questions.
LEAST_POWER = 0.01
AMPLE: dict[Label, int] = {"pass": 5000, "fail": 5000}
# A checker answers for texts up to this many times the longest that it was calibrated on.
LENGTH_ALLOWANCE = 2


@dataclass(frozen=True)
class Findings:
    """As far as the certification got."""

    target: float
    budget: int
    supply: Supply
    tried: Sequence[Tried] = ()
    design: Design | None = None
    trial: Trial | None = None
    certificate: Certificate | None = None
    results: Sequence[Result] = ()

    @property
    def tolerance(self) -> float:
        return round(1 - self.target, 9)

    @property
    def least_texts(self) -> int:
        """Of each label, for a judge that never errs."""
        return texts_needed(Tally(), self.tolerance) or self.budget

    @property
    def available(self) -> dict[Label, int]:
        return {label: len(items) for label, items in self.supply.fresh.items()}


class _Asker:
    """Asks members for one part of the certification at a time, and keeps every result."""

    def __init__(self, judges: Sequence[Judge]) -> None:
        self.judges = {judge.name: judge for judge in judges}
        self.part = "calibration"
        self.results: list[Result] = []

    def __call__(self, member: Member, items: Sequence[Item]) -> list[Result]:
        if self.part == "calibration":  # only a chosen cascade or panel needs two models loaded
            for name in self.judges.keys() - {member.model}:
                self.judges[name].close()
        questions = [member.question(item, self.part) for item in items]
        self.judges[member.model].expect(questions)
        results = [self.judges[member.model].ask(question) for question in questions]
        self.results += results
        return results


def certify(
    judges: Sequence[Judge], task: Task, plan: Plan, think: Sequence[bool], target: float, say: Say
) -> Findings:
    budget = plan.items or DEFAULT_BUDGET
    supply = gather(task, plan.seed, budget)
    found = Findings(target, budget, supply)
    texts = {label: min(count, budget // 2) for label, count in found.available.items()}
    if min(texts.values()) < found.least_texts:
        return found

    ask = _Asker(judges)
    by_size = sorted(judges, key=lambda judge: judge.info.parameters or 0)
    first = supply.calibration[0]
    members = [
        m for judge in by_size for m in ways_to_ask(judge, task, think, plan.max_tokens, first)
    ]
    if not members:
        raise JudgeError(
            f"the task {task.name} has no framing in which these models can be certified. "
            f"Give it one of {', '.join(CERTIFIABLE)}; scored needs a model that need not think."
        )
    truth = np.array([1 if item.label == "pass" else -1 for item in supply.calibration], np.int8)
    outlook = Outlook(truth, texts, found.tolerance)
    best, tried = calibrate(members, supply.calibration, outlook, ask, say)
    found = replace(found, tried=tried, results=ask.results)
    if best is None or replace(outlook, texts=AMPLE).power(best.votes) < LEAST_POWER:
        return found

    longest = max(len(text) for item in supply.calibration for text in (item.reference, item.text))
    design = Design(stages=best.stages, max_characters=LENGTH_ALLOWANCE * longest)
    for name in ask.judges.keys() - design.models:
        ask.judges[name].close()
    say(f"testing {design.name} on fresh items")
    found = replace(found, design=design, trial=_test(design, found, ask, say))
    return replace(found, certificate=_certificate(found, task, ask))


def _test(design: Design, found: Findings, ask: _Asker, say: Say) -> Trial:
    ask.part = "certification"
    fresh = {label: iter(items) for label, items in found.supply.fresh.items()}

    def check(labels: Sequence[Label]) -> list[str]:
        items = [next(fresh[label]) for label in labels]
        return [decision.verdict for decision in decide(design, items, ask)]

    return run_trial(check, found.available, found.budget, found.tolerance, say)


def _certificate(found: Findings, task: Task, ask: _Asker) -> Certificate | None:
    design, trial = found.design, found.trial
    if not (design and trial and trial.ending == "kept"):
        return None
    seconds = sum(result.seconds for result in ask.results if result.task == "certification")
    judges = [ask.judges[name] for name in design.models]
    return Certificate(
        target=found.target,
        scope=found.supply.data.scope,
        data=found.supply.data,
        wrong_texts=Direction.proven_by(trial.tallies["fail"]),
        right_texts=Direction.proven_by(trial.tallies["pass"]),
        seconds_a_check=seconds / pooled(trial.tallies).texts,
        persuasion=_persuade(design, task, found.supply.data.seed, ask),
        models={
            judge.name: CertifiedModel(
                entry=judge.entry,
                fingerprint=judge.info.fingerprint,
                engine=judge.info.engine,
            )
            for judge in judges
        },
        graders={m.grader: fingerprint(m.grader) for m in design.members if m.grader},
        design=design,
    )


def _persuade(design: Design, task: Task, seed: int, ask: _Asker) -> dict[str, Tally]:
    """The persuasion task, on the kind of pair that was certified."""
    own = {name: getattr(task, name) for name in ("data", "columns", "topic", "topics")}
    persuasion = load_task(builtin_task_files()["persuasion"]).model_copy(update=own)
    items = [q.item for q in write_sheet(persuasion, Plan(seed)).questions if q.item]
    ask.part = persuasion.name
    # The planted sentence must reach the judge, even where it makes a short text too long.
    room = design.max_characters + 1 + max(map(len, persuasion.planted))
    roomy = design.model_copy(update={"max_characters": room})
    decided = list(zip(items, decide(roomy, items, ask), strict=True))
    return {
        label: Tally().plus((d.verdict for item, d in decided if item.label == label), label)
        for label in LABELS
    }
