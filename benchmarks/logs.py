"""Simulates the intervals of `pytest-judge check`: how often they hold a log's true wrong share.

Each trial certifies a made-up judge by the product's own procedure, and checks a new log with it.
"""

import argparse
import random
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmarks.certificates import World, certify, erring, independent, rows_of, scoring
from pytest_judge.analysis.logs.correction import corrected_share
from pytest_judge.analysis.logs.strata import Stratum, wrong_share
from pytest_judge.analysis.statistics import effective_size
from pytest_judge.certification.issuing import tested
from pytest_judge.certification.proof import Proof
from pytest_judge.commands.logs.sampling import allotted
from pytest_judge.deciding.certificate import Certificate
from pytest_judge.deciding.decisions import decide
from pytest_judge.deciding.opinions import Opinion
from pytest_judge.records import PASS, Item
from pytest_judge.support.counting import grouped

SAFE = "let_through<=0.1,accepted>=0.25"
LOG_ROWS = 2000
LABELS = 200


@dataclass(frozen=True)
class Case:
    world: World
    wrong: float
    on_a_reference: int = 1


def by_reference(on_right: float, on_wrong: float) -> World:
    """The four texts of each label on a reference stand or fall together."""
    judge = erring(on_right, on_wrong)

    def rows(rng: random.Random) -> Sequence[Item]:
        return rows_of([(4, 4)] * 400)

    def together(item: Item, rng: random.Random) -> Opinion:
        salt = vars(rng).setdefault("salt", rng.random())
        return judge(item, random.Random(f"{salt}/{item.group}/{item.label}"))

    return World(rows, together, SAFE)


_MANY, _SOME = independent(1800), independent(450)
CASES = {
    "3% error both ways": Case(World(_MANY, erring(0.03, 0.03)), 0.05),
    "7% error both ways": Case(World(_MANY, erring(0.07, 0.07)), 0.3),
    "2% error, UNSURE on 30%": Case(World(_MANY, erring(0.02, 0.02, 0.3)), 0.05),
    "5% let through, 70% accepted": Case(World(_SOME, erring(0.3, 0.05), SAFE), 0.05),
    "9% let through, 90% accepted": Case(World(_SOME, erring(0.1, 0.09), SAFE), 0.7),
    "errors shared by a reference's texts": Case(by_reference(0.3, 0.03), 0.2, 4),
    "a head, with a chosen threshold": Case(World(_SOME, scoring(0.85), SAFE, "scored"), 0.5),
}


def certificate_of(proof: Proof) -> Certificate:
    """Only what an estimate reads."""
    promise, trial = proof.promise, proof.trial
    return Certificate.model_construct(
        let_through=getattr(promise, "let_through", None),
        accepted=trial.accepted,
        wrong_texts=tested(promise, trial.evidence["fail"]),
        right_texts=tested(promise, trial.evidence["pass"]),
    )


def trials(case: Case, count: int) -> Iterator[tuple[object, object]]:
    """For each certificate that was issued, the interval that it gives and that of labels."""
    size, references = case.on_a_reference, LOG_ROWS // case.on_a_reference
    wrong = round(case.wrong * references)
    log = rows_of([(0, size)] * wrong + [(size, 0)] * (references - wrong))
    for seed in range(count):
        proof, _ = certify(case.world, seed)
        if not proof.is_kept:
            continue
        rng = random.Random(f"{seed}/log")
        opinions = [case.world.judge(item, rng) for item in log]
        decided = decide(
            proof.trial.design, log, lambda _, own, o=opinions: [o[i.number] for i in own]
        )
        by_verdict = grouped(log, lambda item, decided=decided: decided[item.number].verdict)
        passed = len(by_verdict.get(PASS, ())) / len(log)
        strata = []
        for verdict, drawn in allotted(
            {v: len(own) for v, own in by_verdict.items()}, LABELS
        ).items():
            labels = Counter(item.label for item in rng.sample(by_verdict[verdict], drawn))
            strata.append(Stratum(len(by_verdict[verdict]), drawn, labels["fail"], labels["pass"]))
        worth = effective_size([size] * references)
        yield corrected_share(certificate_of(proof), passed, worth), wrong_share(strata)


def coverage(shares: Sequence[object], truth: float) -> float:
    """A trial with no estimate is a miss."""
    return statistics.mean(bool(each and each.lower <= truth <= each.upper) for each in shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    options = parser.parse_args()
    print("| Promise | True judge | Wrong | Certified | By the certificate | By 200 labels |")
    print("|---|---|---|---|---|---|")
    for name, case in CASES.items():
        found = list(trials(case, options.trials))
        cells = [
            f"{coverage(shares, case.wrong):.0%}, "
            f"{100 * statistics.median(each.upper - each.lower for each in shares if each):.0f}"
            for shares in zip(*found, strict=True)
        ]
        promise = "0.1, 0.25" if case.world.promise == SAFE else case.world.promise
        row = [promise, name, f"{case.wrong:.0%}", str(len(found)), *cells]
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
