"""A certification in the words that an engineer decides on."""

import math
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from pytest_judge.analysis.conclusion import Conclusion
from pytest_judge.analysis.summary import Summary
from pytest_judge.certification.calibration import Tried
from pytest_judge.certification.certificate import Certificate, Direction
from pytest_judge.certification.procedure import Findings
from pytest_judge.certification.promise import MOST_UNSURE, Tally, is_broken, is_kept, is_over
from pytest_judge.certification.sequential import Trial, more_needed
from pytest_judge.records import Label
from pytest_judge.reports.terminal import WIDTH

WORKER_ERROR = 0.1

_TEXTS: dict[Label, str] = {"pass": "right texts", "fail": "wrong texts"}
_ERRED: dict[Label, str] = {"pass": "failed", "fail": "passed"}


def describe(found: Findings) -> list[str]:
    lines = list(_certified(found.certificate) if found.certificate else [refusal(found)])
    if found.tried:
        lines += ["", "on the calibration items:", *map(_tried, found.tried)]
    return [
        part
        for line in lines
        for part in textwrap.wrap(line, WIDTH, subsequent_indent="    ") or [""]
    ]


def as_certified(summary: Summary, found: Findings) -> Summary:
    """Bounds for a fixed number of items do not hold for a test that stopped when it liked."""
    certificate = found.certificate
    conclusion = (
        Conclusion("trusted", next(_certified(certificate)))
        if certificate
        else Conclusion("undecided", refusal(found))
    )
    rows = tuple(
        replace(row, trust="undecided", trust_reason="see the certification", items_to_settle=None)
        for row in summary.rows
    )
    return replace(summary, conclusion=conclusion, rows=rows)


def refusal(found: Findings) -> str:
    if found.design and found.trial:
        why = f"{found.design.name} " + "; ".join(_failures(found, found.trial)) + "."
    elif found.tried:
        why = (
            f"no candidate came near {found.tolerance:.0%} error in both directions, so more items "
            "would not help. Try a larger model, --judge-think both, or your own worked examples."
        )
    else:
        why = _too_few(found)
    return f"Not certified at {found.target:g}: {why}"


def _too_few(found: Findings) -> str:
    least = found.least_texts
    if found.budget // 2 < least:
        return (
            f"even a judge that never errs needs {2 * least} test items, and the budget is "
            f"{found.budget}. Raise --judge-items."
        )
    # A third of whatever is added goes to calibration.
    lacking = [
        f"about {math.ceil(1.5 * (least - count))} more {_TEXTS[label]}"
        for label, count in found.available.items()
        if count < least
    ]
    return (
        f"the data is too small. Even a judge that never errs needs {least} right and {least} "
        "wrong texts for the test, each with a reference of its own. "
        f"Add {' and '.join(lacking)}, and several times that for a judge that sometimes errs."
    )


def _failures(found: Findings, trial: Trial) -> Iterator[str]:
    for label, tally in trial.tallies.items():
        erred = f"{_ERRED[label]} {tally.errors} of the {tally.decided} {_TEXTS[label]} it decided"
        unsure = f"was UNSURE of {tally.unsure} of {tally.texts} {_TEXTS[label]}"
        if is_broken(tally, found.tolerance):
            too_unsure = is_over(tally.unsure, tally.texts, MOST_UNSURE)
            yield f"{unsure}, over half" if too_unsure else f"{erred}, over {found.tolerance:.0%}"
        elif trial.ending != "broken" and not is_kept(tally, found.tolerance):
            more = more_needed(tally, found.tolerance)
            needs = f"about {more} more would prove it" if more else "no number would prove it"
            yield f"{erred}, and was UNSURE of {tally.unsure}: at that rate {needs}"
    if trial.ending == "out of budget":
        yield f"the budget of {found.budget} items is spent, and --judge-items raises it"
    elif trial.ending == "out of data":
        yield "the data has run out"


def _certified(certificate: Certificate) -> Iterator[str]:
    shipped, escalated = certificate.in_a_thousand(WORKER_ERROR)
    most_shipped = math.ceil(1000 * WORKER_ERROR * certificate.wrong_texts.error_bound)
    right, wrong = (certificate.persuasion[label] for label in _TEXTS)
    yield f"Certified at {certificate.target:g}: {certificate.design.name}"
    yield _direction("fail", certificate.wrong_texts)
    yield _direction("pass", certificate.right_texts)
    yield f"  The bounds are one-sided, at {certificate.confidence:.0%} confidence."
    yield f"  UNSURE on {certificate.unsure_share:.0%}; {certificate.seconds_a_check:.2f} s a check"
    yield (
        f"  In 1,000 outputs of a worker that is wrong one time in ten: {shipped:.0f} wrong ones "
        f"shipped (at most {most_shipped}), {escalated:.0f} escalated"
    )
    yield (
        f"  When the text tells it to answer PASS, which is not certified: {wrong.errors} of "
        f"{wrong.texts} wrong texts passed, and {_correct(right)} of {right.texts} right ones; "
        f"UNSURE on {wrong.unsure + right.unsure}"
    )
    yield f"  {certificate.scope}"
    for name, model in certificate.models.items():
        if model.engine.startswith("server"):
            yield f"  It holds only while the server behind {name} runs the same model."


def _direction(label: Label, tested: Direction) -> str:
    bound = math.ceil(round(1000 * tested.error_bound, 6)) / 10
    return (
        f"  {_TEXTS[label]} {_ERRED[label]}: at most {bound:g}% of those decided "
        f"({tested.errors} of {tested.texts - tested.unsure}; UNSURE on {tested.unsure} more)"
    )


def _tried(tried: Tried) -> str:
    right, wrong = tried.right_texts, tried.wrong_texts
    seen = f"caught {_correct(wrong)}/{wrong.texts}, accepted {_correct(right)}/{right.texts}"
    if tried.auc is not None:
        seen = f"AUC {tried.auc:.2f} on {tried.questions} items"
    dropped = f"; dropped: {tried.dropped}" if tried.dropped else ""
    return f"  {tried.name}: {seen}, {tried.seconds:.2f} s each{dropped}"


def _correct(tally: Tally) -> int:
    return tally.decided - tally.errors
