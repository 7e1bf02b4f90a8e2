"""How a checker decides. Certification and deployment both run `decide`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pytest_judge.deciding.design import Design, Head, Stage
from pytest_judge.deciding.opinions import Ask, Opinion, head_inputs
from pytest_judge.errors import JudgeError
from pytest_judge.records import FAIL, PASS, UNSURE, Item, Weakest
from pytest_judge.support.texts import is_blank
from pytest_judge.voting import VERDICTS, by_band, by_count


@dataclass(frozen=True)
class Decision:
    """Only PASS is truthy."""

    verdict: str  # PASS, FAIL or UNSURE
    score: float | None  # the log-odds of PASS, where the deciding stage has them
    stage: str | None  # the last stage asked; None if the input was refused
    reason: str
    weakest: Weakest | None = None

    def __bool__(self) -> bool:
        return self.verdict == PASS


def decide(design: Design, items: Sequence[Item], ask: Ask) -> list[Decision]:
    if not design.longest.question:
        items = [replace(item, question="") if item.question else item for item in items]
    refusals = {index: _refusal(item, design) for index, item in enumerate(items)}
    decisions = {i: Decision(UNSURE, None, None, why) for i, why in refusals.items() if why}
    open_ones = [index for index in refusals if index not in decisions]
    for stage in design.stages:
        if open_ones:
            decided = _by_stage(stage, [items[index] for index in open_ones], ask)
            decisions.update(zip(open_ones, decided, strict=True))
            open_ones = [index for index in open_ones if decisions[index].verdict == UNSURE]
    return [decisions[index] for index in range(len(items))]


def _refusal(item: Item, design: Design) -> str | None:
    if is_blank(item.reference) or is_blank(item.text):
        return "the reference or the text is empty"
    # A placeholder such as "..." contradicts nothing, so a classifier passes it.
    if any(map(str.isalnum, item.reference)) and not any(map(str.isalnum, item.text)):
        return "the text has no letter or digit"
    if design.needs_question and is_blank(item.question):
        return "it was certified with questions, and this pair has none"
    for part, most in vars(design.longest).items():
        if (length := len(getattr(item, part))) > most:
            return f"the {part} has {length:,} characters, and it is certified up to {most:,}"
    return None


def _by_stage(stage: Stage, items: Sequence[Item], ask: Ask) -> list[Decision]:
    voters: list[Sequence[Opinion]] = list(
        zip(*(ask(m, items) for m in stage.members), strict=True)
    )
    if head := stage.head:
        voters = [[_through(head, own, item)] for own, item in zip(voters, items, strict=True)]
    low, high = np.transpose(stage.bands)
    cast = by_band([[each.score for each in own] for own in voters], low, high)
    votes = by_count(cast.T, stage.to_pass, stage.to_fail).tolist()
    name = stage.name
    return [
        Decision(VERDICTS[vote], _score(own), name, _reason(stage, own, ballot), _weakest(own))
        for vote, ballot, own in zip(votes, cast.tolist(), voters, strict=True)
    ]


def _through(head: Head, opinions: Sequence[Opinion], item: Item) -> Opinion:
    if silent := [each for each in opinions if math.isnan(each.score)]:
        return silent[0]
    inputs = head_inputs(opinions, item, hidden=head.reads_hidden)
    if inputs.size != len(head.weights):
        raise JudgeError("the judges no longer give what the head was fitted on. Certify again.")
    return Opinion(float(inputs @ head.weights + head.intercept), weakest=_weakest(opinions))


def _score(opinions: Sequence[Opinion]) -> float | None:
    return opinions[0].score if len(opinions) == 1 and math.isfinite(opinions[0].score) else None


def _weakest(opinions: Sequence[Opinion]) -> Weakest | None:
    return next((each.weakest for each in opinions if each.weakest), None)


def _reason(stage: Stage, opinions: Sequence[Opinion], ballot: Sequence[int]) -> str:
    if len(opinions) > 1:
        return f"the votes were {', '.join(VERDICTS[vote] for vote in ballot)}"
    [opinion], [(low, high)] = opinions, stage.bands
    if not math.isfinite(opinion.score):
        return opinion.reason
    odds = f"log-odds {opinion.score:.2f} ({PASS} is over {high:.2f}, and {FAIL} under {low:.2f})"
    return f"{opinion.reason}; {odds}" if opinion.reason else odds
