"""Simulates certification: how often a judge is certified, and how many questions that takes.

Only the rows and the judges are made up. The split, the screening, the heads, the choice and the
test are the product's own.
"""

import argparse
import math
import random
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from pytest_judge.certification.calibration import Entrant
from pytest_judge.certification.procedure import FOR_A_HEAD
from pytest_judge.certification.promises import parse_promise
from pytest_judge.certification.proof import Proof, prove
from pytest_judge.certification.supply import split
from pytest_judge.certification.trial import DEFAULT_BUDGET
from pytest_judge.deciding.decisions import decide
from pytest_judge.deciding.design import Member
from pytest_judge.deciding.opinions import Opinion
from pytest_judge.questions.prompts import Prompt
from pytest_judge.records import Item, Label

SAFE = "let_through<=0.1,accepted>=0.6"

type Judge = Callable[[Item, random.Random], Opinion]


@dataclass(frozen=True)
class World:
    """A file, and a judge whose opinion of each of its rows is drawn once."""

    rows: Callable[[random.Random], Sequence[Item]]
    judge: Judge
    promise: str = "0.9"
    framing: str = "verdict"


def rows_of(sizes: Sequence[tuple[int, int]]) -> list[Item]:
    """For each reference, so many right texts and so many wrong ones. `level` is their number."""
    labels: Iterator[tuple[int, Label]] = (
        (group, label)
        for group, counts in enumerate(sizes)
        for label, count in zip(("pass", "fail"), counts, strict=True)
        for _ in range(count)
    )
    return [
        Item(number, "a", "b", label, "labelled", group=group, level=sum(sizes[group]))
        for number, (group, label) in enumerate(labels)
    ]


def independent(count: int) -> Callable[[random.Random], Sequence[Item]]:
    rows = rows_of([(1, 0), (0, 1)] * count)
    return lambda _: rows


def erring(on_right: float, on_wrong: float, unsure: float = 0) -> Judge:
    """With no score, and these error rates on the texts that it decides."""

    def judge(item: Item, rng: random.Random) -> Opinion:
        if rng.random() < unsure:
            return Opinion(math.nan)
        errs = rng.random() < (on_right if item.label == "pass" else on_wrong)
        return Opinion(math.inf if (item.label == "pass") != errs else -math.inf)

    return judge


def blind_to_large(item: Item, _rng: random.Random) -> Opinion:
    """It passes every wrong text on a reference that has many, and errs on no other."""
    return Opinion(math.inf if item.label == "pass" or item.level > 2 else -math.inf)


def scoring(most_accepted: float) -> Judge:
    """A head can do no better than accept this share, when it lets a tenth through."""
    gap = (norm.ppf(most_accepted) + norm.ppf(0.9)) / math.sqrt(2)

    def judge(item: Item, rng: random.Random) -> Opinion:
        score, signal = (rng.gauss(gap * (item.label == "pass")) for _ in range(2))
        return Opinion(score, signals=(signal,), hidden=tuple(rng.gauss() for _ in range(8)))

    return judge


def certify(world: World, seed: int) -> tuple[Proof, int]:
    """The outcome, and the questions that it took."""
    rng, promise = random.Random(seed), parse_promise(world.promise)
    opinions: dict[int, Opinion] = {}

    def ask(_member: Member, items: Sequence[Item]) -> list[Opinion]:
        opinions.update({i.number: world.judge(i, rng) for i in items if i.number not in opinions})
        return [opinions[item.number] for item in items]

    member = Member(model="judge", framing=world.framing, prompt=Prompt(), max_tokens=1)
    supply = split(world.rows(rng), promise, seed, FOR_A_HEAD)
    return prove([Entrant(member)], supply, promise, DEFAULT_BUDGET, lambda _: ask), len(opinions)


def true_shares(world: World, proof: Proof) -> tuple[float, float]:
    """The shares that a certified checker lets through and accepts, on 20,000 new rows of each."""
    rng, items = random.Random("new"), independent(20_000)(random.Random())
    passed = decide(proof.trial.design, items, lambda _, own: [world.judge(i, rng) for i in own])
    on_right, on_wrong = np.reshape([bool(each) for each in passed], (-1, 2)).mean(0)
    return on_wrong, on_right


def _some_large(rng: random.Random) -> list[Item]:
    """References with four wrong texts hold 10.1% of all wrong texts."""
    return rows_of([(1, 4 if rng.random() < 0.0273 else 1) for _ in range(900)])


_MANY, _SOME = independent(1800), independent(450)
WORLDS = {
    **{f"{rate:.0%} error both ways": World(_MANY, erring(rate, rate)) for rate in (0, 0.03, 0.07)},
    "10.1% error on wrong texts only": World(_MANY, erring(0, 0.101)),
    "no error, UNSURE on 50.1%": World(_MANY, erring(0, 0, 0.501)),
    "a coin": World(_MANY, erring(0.5, 0.5)),
    "10.1% let through, all on a few larger references": World(_some_large, blind_to_large),
    "80% let through, all on 2 of 152 references": World(
        lambda _: rows_of([(1, 1)] * 150 + [(0, 300)] * 2), blind_to_large
    ),
    "no error, 660 texts on 22 references": World(lambda _: rows_of([(11, 19)] * 22), erring(0, 0)),
    "10.1% let through, 660 texts on 22 references": World(
        lambda _: rows_of([(11, 19)] * 22), erring(0, 0.101)
    ),
    "10.1% let through, all accepted": World(_SOME, erring(0, 0.101), SAFE),
    "none let through, 59.9% accepted": World(_SOME, erring(0.401, 0), SAFE),
    "a head that accepts 59.9% at best": World(_SOME, scoring(0.599), SAFE, "scored"),
    "a head that accepts 85% at best": World(_SOME, scoring(0.85), SAFE, "scored"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument(
        "--with-heads", type=int, default=100, help="trials, where a head is fitted"
    )
    options = parser.parse_args()
    print("| Promise | True judge | Certified | Median questions |\n|---|---|---|---|")
    for name, world in WORLDS.items():
        count = options.with_heads if world.framing == "scored" else options.trials
        proofs, asked = zip(*(certify(world, seed) for seed in range(count)), strict=True)
        kept = [proof for proof in proofs if proof.is_kept]
        certified = f"{len(kept) / count:.1%}"
        if world.framing == "scored" and kept:
            truths = [(true_shares(world, proof), proof.trial.accepted) for proof in kept]
            false = sum(
                through > 0.1 or accepted < stated for (through, accepted), stated in truths
            )
            certified += f"; a stated bound was false in {false / count:.1%}"
        promise = "0.1, 0.6" if world.promise == SAFE else world.promise
        print(f"| {promise} | {name} | {certified} | {statistics.median(asked):.0f} |", flush=True)


if __name__ == "__main__":
    main()
