"""How much of a log is wrong: by the certificate's errors, or by labels."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from pytest_judge.analysis.logs.correction import corrected_share, error_rates
from pytest_judge.analysis.logs.shares import Share
from pytest_judge.analysis.logs.strata import Limit, Stratum, is_exceeded, wrong_share
from pytest_judge.analysis.statistics import ALPHA
from pytest_judge.certification.both_ways import MOST_UNSURE
from pytest_judge.commands.logs.census import Census
from pytest_judge.deciding.certificate import Certificate
from pytest_judge.records import FAIL, PASS, UNSURE
from pytest_judge.support.counting import counted, percent, share_of

_ANY, _DECIDED = (PASS, FAIL, UNSURE), (PASS, FAIL)
_MADE_BY_US = {"generated": "generated sentences", "mutated": "errors that we made ourselves"}

type Interval = Mapping[str, float | None]


@dataclass(frozen=True)
class Findings:
    lines: Sequence[str]
    basis: str | None = None  # certificate or labels
    wrong_share: Interval | None = None
    wrong_among_pass: Interval | None = None
    disproven: bool | None = None


def by_certificate(certificate: Certificate, census: Census) -> Findings:
    data = certificate.data
    if made := _MADE_BY_US.get(data.source):
        return _no_estimate(f"a certificate on {made} says nothing about your real errors")
    if not census.judged:
        return _no_estimate("no row was judged")
    passed = census.verdicts[PASS] / census.judged
    # On its own references, the certificate's errors are known for each of them.
    share = corrected_share(certificate, passed, census.judged if data.references else census.worth)
    let_through, withheld = error_rates(certificate)
    errors = (
        f"{data.name}, where it passed {share_of(1 - withheld.estimate)} of the right texts and "
        f"{share_of(let_through.estimate)} of the wrong ones"
    )
    if share is None:
        return _no_estimate(
            f"none would explain that {share_of(passed)} of these rows got PASS. The checker does "
            f"not err here as it did on {errors}"
        )
    whose = "" if census.judged == census.verdicts.total() else " among the rows that were judged"
    lines = [
        f"Wrong texts{whose}: {_described(_interval(share))}.",
        f"That assumes that the checker errs here as it did on {errors}.",
    ]
    if data.references:
        lines.append(
            f"The certificate holds only for the {counted(data.references, 'reference')} in "
            f"{data.name}. If this log has others, the estimate does not hold either."
        )
    return Findings(lines, "certificate", _interval(share))


def by_labels(certificate: Certificate, census: Census, strata: Mapping[str, Stratum]) -> Findings:
    drawn = sum(each.drawn for each in strata.values())
    skipped = drawn - sum(each.wrong + each.right for each in strata.values())
    overall = _interval(wrong_share(strata.values()), has_estimate=not skipped)
    lines = [f"Wrong texts, by {counted(drawn - skipped, 'label')}: {_described(overall)}."]
    among_pass = None
    if passes := strata.get(PASS):
        is_whole = passes.wrong + passes.right == passes.drawn
        among_pass = _interval(wrong_share([passes]), has_estimate=is_whole)
        lines.append(f"Wrong texts among the PASSes: {_described(among_pass)}.")
    if skipped:
        lines.append(
            f"With no label: {counted(skipped, 'row')}. Each could be right or wrong, and the "
            "intervals allow for both. Label them to get an estimate."
        )
    limits = promised_limits(certificate)
    broken = [
        each for each in limits if is_exceeded(each, strata, census.worth, ALPHA / len(limits))
    ]
    if broken:
        proven = ", and ".join(each.words for each in broken)
        lines.append(
            f"The certificate's promise is disproven on this log: {proven}. Certify again."
        )
    else:
        lines.append("These labels do not disprove the certificate's promise, nor prove it anew.")
    return Findings(lines, "labels", overall, among_pass, bool(broken))


def promised_limits(certificate: Certificate) -> list[Limit]:
    through, accepted = certificate.let_through, certificate.accepted
    if through is not None and accepted is not None:
        too_many = f"over {percent(through)} of the wrong texts get PASS"
        too_few = f"under {percent(accepted)} of the right texts get PASS"
        return [
            Limit(too_many, "fail", [PASS], _ANY, through),
            Limit(too_few, "pass", [FAIL, UNSURE], _ANY, 1 - accepted),
        ]
    most = round(1 - (certificate.target or 0), 9)
    errs, unsure = f"over {percent(most)} of the decided", f"over {percent(MOST_UNSURE)} of the"
    return [
        Limit(f"{errs} wrong texts get PASS", "fail", [PASS], _DECIDED, most),
        Limit(f"{errs} right texts get FAIL", "pass", [FAIL], _DECIDED, most),
        Limit(f"{unsure} wrong texts get UNSURE", "fail", [UNSURE], _ANY, MOST_UNSURE),
        Limit(f"{unsure} right texts get UNSURE", "pass", [UNSURE], _ANY, MOST_UNSURE),
    ]


def _no_estimate(reason: str) -> Findings:
    return Findings([f"No estimate of the wrong share: {reason}."])


def _interval(share: Share, *, has_estimate: bool = True) -> Interval:
    interval = {name: round(min(max(0.0, each), 1.0), 6) for name, each in asdict(share).items()}
    return interval if has_estimate else {**interval, "estimate": None}


def _described(interval: Interval) -> str:
    bounds = f"{interval['lower']:.1%} to {interval['upper']:.1%}"
    if interval["estimate"] is None:
        return f"{bounds} (95% interval)"
    return f"{interval['estimate']:.1%} (95% interval {bounds})"
