"""What tells a user's right texts from the wrong ones with no model, for a judge to beat."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from pytest_judge.analysis.statistics import auc
from pytest_judge.engines.baselines import new_words
from pytest_judge.records import Result, Source
from pytest_judge.support.counting import grouped


@dataclass(frozen=True)
class Yardstick:
    task: str
    source: Source
    new_words_auc: float
    shortness_auc: float  # under a half where the right texts are the longer ones


def yardsticks(results: Iterable[Result]) -> Iterator[Yardstick]:
    own = (result for result in results if result.source != "generated" and result.gives_verdict)
    for (task, source), asked in grouped(own, lambda each: (each.task, each.source)).items():
        pairs = list({result.item: result for result in asked}.values())
        words = _auc(pairs, lambda each: new_words(each.reference, each.text, each.question))
        shortness = _auc(pairs, lambda each: -len(each.text))
        if words is not None and shortness is not None:
            yield Yardstick(task, source, words, shortness)


def _auc(pairs: Sequence[Result], score: Callable[[Result], float]) -> float | None:
    return auc(*([score(each) for each in pairs if each.label == own] for own in ("pass", "fail")))
