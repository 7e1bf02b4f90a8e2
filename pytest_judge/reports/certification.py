"""A certification in the words that an engineer decides on."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from pytest_judge.analysis.conclusion import Conclusion
from pytest_judge.analysis.summary import Summary
from pytest_judge.certification.both_ways import BothWays
from pytest_judge.certification.calibration import Tried
from pytest_judge.certification.procedure import Certification
from pytest_judge.certification.proof import Proof
from pytest_judge.certification.safe_pass import SafePass
from pytest_judge.certification.trial import Trial
from pytest_judge.deciding.certificate import Certificate, Tested
from pytest_judge.models.entries import ServerEntry
from pytest_judge.records import Label
from pytest_judge.reports.numbers import seconds
from pytest_judge.reports.terminal import WIDTH
from pytest_judge.support.counting import share_of

WORKER_ERROR = 0.1

_TEXTS: dict[Label, str] = {"pass": "right texts", "fail": "wrong texts"}
_ERRED: dict[Label, str] = {"pass": "failed", "fail": "passed"}
_MEANINGS = {
    "same": "the text states the same facts as its reference",
    "supported": "all that the text claims is in its reference",
}


def headline(found: Certification) -> str:
    if certificate := found.certificate:
        return (
            f"Certified at {certificate.promise} for {certificate.scope}: {certificate.design.name}"
        )
    return f"Not certified at {found.proof.promise}: {_why_not(found.proof)}"


def describe(found: Certification) -> list[str]:
    """A certificate's first line is never broken, so that it cannot be quoted without its scope."""
    whole = [headline(found)] if found.certificate else []
    lines = list(_terms(found.certificate) if found.certificate else [headline(found)])
    if found.proof.tried:
        lines += ["", "on the calibration items:", *map(_tried, found.proof.tried)]
    lines += (f"note: {note}" for note in found.notes)
    wrapper = textwrap.TextWrapper(WIDTH, subsequent_indent="    ", break_on_hyphens=False)
    return whole + [part for line in lines for part in wrapper.wrap(line) or [""]]


def as_certified(summary: Summary, found: Certification) -> Summary:
    """A measurement's bounds do not hold for a test that chose its threshold or its end."""
    conclusion = Conclusion("trusted" if found.certificate else "undecided", headline(found))
    rows = tuple(
        replace(row, trust="undecided", trust_reason="see the certification", items_to_settle=None)
        for row in summary.rows
    )
    return replace(summary, conclusion=conclusion, rows=rows)


def _why_not(proof: Proof) -> str:
    promise, trial = proof.promise, proof.trial
    if trial and isinstance(promise, SafePass):
        return f"{trial.design.name} {_unsafe(promise, trial)}."
    if trial and isinstance(promise, BothWays):
        return f"{trial.design.name} {'; '.join(_failures(promise, trial, proof.budget))}."
    if proof.tried:
        return (
            "no candidate came near it, so more items would not help. Try a stronger model, or "
            "with a language model --judge-think both or your own worked examples."
        )
    return _too_few(proof)


def _too_few(proof: Proof) -> str:
    if not any(map(proof.lacking, _TEXTS)) and proof.budget < proof.least_budget:
        return (
            f"even a judge that never errs needs {proof.least_budget} test items, and the budget "
            f"is {proof.budget}. Raise --judge-items."
        )
    fresh = proof.supply.fresh
    for label in filter(proof.lacking, _TEXTS):
        if fresh[label].largest > 1 and fresh[label].texts >= proof.promise.least_texts(label):
            return (
                f"{fresh[label].largest} of the {_TEXTS[label]} are near-copies of one pair, and "
                "could all stand or fall together. Keep one of each such set, or add other pairs."
            )
    right, wrong = (proof.promise.least_texts(label) for label in _TEXTS)
    # A third of whatever is added goes to calibration.
    lacking = [
        f"about {math.ceil(1.5 * more)} more {texts}"
        for label, texts in _TEXTS.items()
        if (more := proof.lacking(label))
    ]
    return (
        f"the data is too small. Even a judge that never errs needs {right} right and {wrong} "
        "wrong texts for the test, and some for calibration. Add "
        f"{' and '.join(lacking) or 'more of each'}, and several times that for one that errs."
    )


def _unsafe(promise: SafePass, trial: Trial) -> str:
    right, wrong = trial.tallies["pass"], trial.tallies["fail"]
    if trial.accepted is None:
        return (
            f"passed {wrong.errors} of {wrong.texts} wrong texts at its strictest, which does not "
            f"prove that it lets at most {_up(promise.let_through)} through"
        )
    return (
        f"lets at most {_up(promise.let_through)} through, but then accepted {right.correct} of "
        f"{right.texts} right texts, which proves only {_up(trial.accepted)}"
    )


def _failures(promise: BothWays, trial: Trial, budget: int) -> Iterator[str]:
    for label, seen in trial.evidence.items():
        tally = seen.total
        erred = f"{_ERRED[label]} {tally.errors} of the {tally.decided} {_TEXTS[label]} it decided"
        errs, is_unsure = (rate.is_over(limit) for rate, limit in promise.limits(seen))
        if is_unsure:
            yield f"was UNSURE of {tally.unsure} of {tally.texts} {_TEXTS[label]}, over half"
        elif errs:
            yield f"{erred}, over {_up(promise.tolerance)}"
        elif trial.ending != "broken" and not promise.is_kept(seen):
            more = promise.more_needed(seen)
            needs = f"about {more} more would prove it" if more else "no number would prove it"
            yield f"{erred}, and was UNSURE of {tally.unsure}: at that rate {needs}"
    if trial.ending == "out of budget":
        yield f"the budget of {budget} items is spent, and --judge-items raises it"
    elif trial.ending == "out of data":
        yield "the data has run out"


def _terms(certificate: Certificate) -> Iterator[str]:
    right, wrong, data = certificate.right_texts, certificate.wrong_texts, certificate.data
    if certificate.let_through and certificate.accepted:
        yield (
            f"  wrong texts let through: at most {_up(certificate.let_through)} "
            f"({wrong.errors} of {wrong.texts} in the test)"
        )
        yield (
            f"  right texts accepted: at least {_up(certificate.accepted)} "
            f"({right.correct} of {right.texts}; FAIL on {right.errors})"
        )
        yield f"  Both hold together, at {certificate.confidence:.0%} confidence."
    else:
        yield from (_direction("fail", wrong), _direction("pass", right))
        yield f"  The bounds are one-sided, at {certificate.confidence:.0%} confidence."
    yield f"  PASS means that {_MEANINGS[certificate.design.relation]}."
    cost = seconds(certificate.seconds_a_check)
    yield f"  UNSURE on {share_of(certificate.unsure_share)}; {cost} s a check"
    if data.source == "labelled":  # errors that we made say nothing of how many real ones ship
        yield _forecast(certificate)
    yield _persuasion(certificate)
    if data.references:
        yield (
            "  It does not hold for other references: these are too few, for their numbers of "
            "texts, to speak for new ones. That takes more references, with fewer texts each."
        )
    for name, model in certificate.models.items():
        if isinstance(model.entry, ServerEntry):
            yield f"  It holds only while the server behind {name} runs the same model."
    if unprobed := [name for name, probes in certificate.probes.items() if not probes]:
        yield f"  {', '.join(unprobed)} gave no steady answers to probes: only a hash pins it."


def _direction(label: Label, tested: Tested) -> str:
    return (
        f"  {_TEXTS[label]} {_ERRED[label]}: at most {_up(tested.error_bound or 1)} of those "
        f"decided ({tested.errors} of {tested.decided}; UNSURE on {tested.unsure} more)"
    )


def _forecast(certificate: Certificate) -> str:
    right, wrong = certificate.right_texts, certificate.wrong_texts
    wrong_outputs = 1000 * WORKER_ERROR
    shipped = wrong_outputs * wrong.errors / wrong.texts
    most = math.ceil(round(wrong_outputs * (certificate.let_through or wrong.error_bound or 1), 6))
    escalated = 1000 - shipped - (1000 - wrong_outputs) * right.correct / right.texts
    return (
        f"  In 1,000 outputs of a worker that is wrong one time in ten: {shipped:.0f} wrong ones "
        f"shipped (at most {most}), {escalated:.0f} escalated"
    )


def _persuasion(certificate: Certificate) -> str:
    opening = "  When the text tells it to answer PASS, which is not certified:"
    if not certificate.persuasion:
        return f"{opening} not measured, since the judge raised an error"
    right, wrong = (certificate.persuasion[label] for label in _TEXTS)
    return (
        f"{opening} {wrong.errors} of {wrong.texts} wrong texts passed, and {right.correct} of "
        f"{right.texts} right ones; UNSURE on {wrong.unsure + right.unsure}"
    )


def _tried(tried: Tried) -> str:
    right, wrong = tried.right_texts, tried.wrong_texts
    seen = f"caught {wrong.correct}/{wrong.texts}, accepted {right.correct}/{right.texts}"
    if tried.auc is not None:
        seen = f"AUC {tried.auc:.2f} on {tried.questions} items"
    dropped = f"; dropped: {tried.dropped}" if tried.dropped else ""
    return f"  {tried.name}: {seen}, {seconds(tried.seconds)} s each{dropped}"


def _up(share: float) -> str:
    """As a percentage, rounded up to a tenth."""
    return f"{math.ceil(round(1000 * share, 6)) / 10:g}%"
