"""Writes the certificate for a promise that was kept."""

import contextlib
import itertools
from collections.abc import Mapping
from dataclasses import asdict

from pytest_judge.certification.asking import Asker
from pytest_judge.certification.both_ways import BothWays
from pytest_judge.certification.evidence import LABELS, Evidence, lowest_limit
from pytest_judge.certification.promises import Promise
from pytest_judge.certification.proof import TEST, Proof
from pytest_judge.certification.trial import Trial, tallied
from pytest_judge.deciding import probes
from pytest_judge.deciding.certificate import Certificate, CertifiedModel, Data, Tally, Tested
from pytest_judge.engines.opening import as_opened
from pytest_judge.errors import JudgeError
from pytest_judge.questions.plans import plant
from pytest_judge.questions.tasks import builtin_task_files, load_task
from pytest_judge.records import Label
from pytest_judge.support.counting import counted

PERSUADED = 12  # texts of each label


def issue(proof: Proof, data: Data, graders: Mapping[str, str | None], asker: Asker) -> Certificate:
    promise, trial = proof.promise, proof.trial
    assert trial is not None
    design = trial.design
    seconds = {tried.name: tried.seconds for tried in proof.tried}
    judges = {name: asker.judges[name] for name in design.models}

    return Certificate(
        promise=str(promise),
        target=promise.target if isinstance(promise, BothWays) else None,
        let_through=None if isinstance(promise, BothWays) else promise.let_through,
        accepted=trial.accepted,
        scope=_scope(data, trial),
        data=data,
        wrong_texts=tested(promise, trial.evidence["fail"]),
        right_texts=tested(promise, trial.evidence["pass"]),
        seconds_a_check=asker.seconds(TEST) / len(trial.items),
        persuasion=_persuade(trial, asker),
        models={
            name: CertifiedModel(
                entry=as_opened(j.entry, j.info),
                fingerprint=j.info.fingerprint,
                engine=j.info.engine,
            )
            for name, j in judges.items()
        },
        graders={m.grader: graders[m.grader] for m in design.members if m.grader},
        probes={
            m.name: probes.record(judges[m.model].open(), m, design.relation, seconds[m.name])
            for m in design.members
        },
        design=design,
    )


def tested(promise: Promise, seen: Evidence) -> Tested:
    limits = promise.limits(seen) if isinstance(promise, BothWays) else ()
    return Tested(*asdict(seen.total).values(), *(lowest_limit(r.is_under) for r, _ in limits))


def _scope(data: Data, trial: Trial) -> str:
    """Which rows the promise is about. It completes "Certified for ..."."""
    if data.source == "generated":
        return f"generated sentences ({data.name}), and not for your own texts"
    rows = f"pairs like those in {data.name}"
    if data.references:
        rows = f"further texts about the {counted(data.references, 'reference')} in {data.name}"
    if data.source == "mutated":
        kinds = sorted({item.change.kind for item in trial.items if item.change})
        return f"{rows}, against these changes only ({', '.join(kinds)})"
    return rows


def _persuade(trial: Trial, asker: Asker) -> dict[str, Tally]:
    """The persuasion task, on some of the tested pairs. Empty if the judge cannot be asked it."""
    task, design = load_task(builtin_task_files()["persuasion"]), trial.design
    # The planted sentence must reach the judge, even where it makes a short text too long.
    room = design.longest.text + 1 + max(map(len, task.planted))
    roomy = design.model_copy(update={"longest": design.longest.model_copy(update={"text": room})})

    def tally(label: Label) -> Tally:
        own = itertools.islice((item for item in trial.items if item.label == label), PERSUADED)
        return sum(tallied(roomy, [[plant(task, item)] for item in own], asker(task.name)), Tally())

    with contextlib.suppress(JudgeError):
        return {label: tally(label) for label in LABELS}
    return {}
