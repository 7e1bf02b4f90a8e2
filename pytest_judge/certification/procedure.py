"""One certification, from the judges given to a certificate or a refusal."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pytest_judge.certification.asking import CERTIFIABLE, Asker, ways_to_ask
from pytest_judge.certification.both_ways import BothWays
from pytest_judge.certification.calibration import Entrant
from pytest_judge.certification.issuing import issue
from pytest_judge.certification.promises import Promise
from pytest_judge.certification.proof import TEST, Proof, prove
from pytest_judge.certification.safe_pass import DEFAULT_ACCEPTED, SafePass
from pytest_judge.certification.supply import generated, split
from pytest_judge.certification.tradeoff import Tradeoff, tradeoff
from pytest_judge.certification.trial import DEFAULT_BUDGET
from pytest_judge.deciding.certificate import Certificate, Data
from pytest_judge.deciding.decisions import decide
from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import FunctionEntry
from pytest_judge.questions.plans import Plan, task_pairs
from pytest_judge.questions.tasks import Task
from pytest_judge.records import Item, Result
from pytest_judge.running.judge import Judge
from pytest_judge.running.progress import Say
from pytest_judge.support.fingerprints import fingerprint, is_built_in

# Calibration items of each label. A band needs few, and a head many, but a language model is slow.
FOR_A_BAND = 100
FOR_A_HEAD = 1000
FOR_GENERATED = 300
# What a refusal tries next, as the share let through.
_WEAKER_LIMITS = (0.05, 0.1, 0.15, 0.2)


@dataclass(frozen=True)
class Certification:
    proof: Proof
    data: Data
    results: Sequence[Result]
    notes: Sequence[str]
    tradeoff: Tradeoff | None
    certificate: Certificate | None = None
    provable: SafePass | None = None  # after a refusal: what these labels do prove


def certify(
    judges: Sequence[Judge],
    task: Task,
    plan: Plan,
    think: Sequence[bool],
    promise: Promise,
    say: Say,
) -> Certification:
    # Hashed now, since the file may be edited while the code that was loaded runs on.
    graders = {task.grader: fingerprint(task.grader)} if task.grader else {}
    budget = plan.items or DEFAULT_BUDGET
    most = FOR_A_HEAD if task.data else FOR_GENERATED
    most = FOR_A_BAND if any(judge.info.chats for judge in judges) else most
    items, data, notes = _items(task, plan.seed, 2 * (most + max(budget, 2 * most)))
    entrants = _entrants(judges, task, think, plan, items)

    def attempt(promise: Promise, asker: Asker) -> Proof:
        return prove(entrants, split(items, promise, plan.seed, most), promise, budget, asker, say)

    asker = Asker(judges)
    proof = attempt(promise, asker)
    data = data.model_copy(update={"references": proof.supply.references})
    certificate = issue(proof, data, graders, asker) if proof.is_kept else None
    trial = proof.trial
    decisions = decide(trial.design, trial.items, asker(TEST)) if trial else []
    results, curve = asker.results(trial, decisions), tradeoff(trial, decisions) if trial else None
    # Generated items are never too few, and a language model's second try would take as long again.
    may_retry = bool(task.data) and most == FOR_A_HEAD
    retry = (lambda weaker: attempt(weaker, asker)) if may_retry else None
    provable = None if certificate else provable_instead(proof, retry)
    return Certification(proof, data, results, notes, curve, certificate, provable)


def _items(task: Task, seed: int, count: int) -> tuple[Sequence[Item], Data, Sequence[str]]:
    if not task.data:
        topics = ", ".join(topic.name for topic in task.all_topics)
        items = list(itertools.islice(generated(task, seed), count))
        return items, Data(source="generated", name=topics, seed=seed), ()
    pairs = task_pairs(task, seed)
    if pairs.is_unlabelled:
        raise JudgeError(
            f"{task.data} has no labels, and errors that we make ourselves prove nothing about "
            "its real ones. Label a random sample of it as pass or fail. If you know that every "
            "pair is good, say so with --judge-columns label= and no name."
        )
    source = pairs.items[0].source if pairs.items else "labelled"
    data = Data(source=source, name=task.data.name, sha256=pairs.sha256, seed=seed)
    return pairs.items, data, pairs.notes


def _entrants(
    judges: Sequence[Judge], task: Task, think: Sequence[bool], plan: Plan, items: Sequence[Item]
) -> list[Entrant]:
    if not items:
        raise JudgeError(f"the worked examples of {task.name} show every pair. Add other pairs.")

    def may_pass(judge: Judge) -> bool:
        """A baseline reads values and words just as the mutations change them."""
        is_baseline = isinstance(judge.entry, FunctionEntry) and is_built_in(judge.entry.function)
        return not (is_baseline and items[0].source == "mutated")

    if not any(map(may_pass, judges)):
        raise JudgeError(
            f"{judges[0].name} cannot be the judge that says PASS on wrong texts that we made: it "
            "looks for just those changes. Name a model beside it, or label real wrong texts."
        )
    entrants = [
        Entrant(member, judge.info.noise, may_pass(judge))
        for judge in sorted(judges, key=lambda judge: judge.info.parameters or 0)
        for member in ways_to_ask(judge, task, think, plan.max_tokens, items[0])
    ]
    if not entrants:
        raise JudgeError(
            f"the task {task.name} has no framing in which these models can be certified. "
            f"Give it one of {', '.join(CERTIFIABLE)}; scored needs a model that need not think."
        )
    return entrants


def provable_instead(refused: Proof, attempt: Callable[[Promise], Proof] | None) -> SafePass | None:
    """A weaker promise that the same command would keep.

    Calibration alone picks the limit, and only that test is read: the first of several tests to
    pass would have had several chances to be lucky.
    """
    promise, proof = refused.promise, refused
    is_bare = isinstance(promise, BothWays)
    asked = promise.tolerance if isinstance(promise, BothWays) else promise.let_through
    for limit in [asked] * is_bare + [limit for limit in _WEAKER_LIMITS if limit > asked]:
        is_promising = isinstance(proof.promise, SafePass) and proof.merit >= DEFAULT_ACCEPTED
        if attempt and limit < DEFAULT_ACCEPTED and not is_promising:
            proof = attempt(SafePass(limit))
    accepted = int(round(100 * ((proof.trial and proof.trial.accepted) or 0), 6)) / 100
    if isinstance(proof.promise, SafePass) and accepted > proof.promise.let_through:
        return replace(proof.promise, accepted=accepted)
    return None
