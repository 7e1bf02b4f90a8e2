"""A classifier in a Checker, beside transformers: the same model, pairs and cores, in turn."""

import argparse
import itertools
import math
import os
import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

lazy import torch
lazy from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks import inputs
from benchmarks.contenders import Noting, apart, peak_megabytes, uncertified
from pytest_judge.deciding.design import Member
from pytest_judge.engines.classifier.scoring import log_odds
from pytest_judge.engines.opening import open_engine
from pytest_judge.items.pairs.loading import load_pairs
from pytest_judge.models.catalog import load_catalog
from pytest_judge.models.entries import HubClassifier
from pytest_judge.questions.framings import complete_prompt
from pytest_judge.questions.prompts import Prompt
from pytest_judge.records import Weakest

type Pair = tuple[str, str]

SCORER = Member(
    model="judge",
    framing="scored",
    prompt=complete_prompt("scored", Prompt(), "supported"),
    max_tokens=1,
    band=(0.0, 0.0),
)
OURS, FULL = "pytest-judge", "transformers f32"
_WARM_UP = 4  # pairs, which are not timed
_LONGEST = 512


@dataclass(frozen=True)
class Lap:
    in_turn: float  # seconds
    batched: float
    scores: Sequence[Mapping[Pair, float]]  # of each of the two, where a pair was read whole
    tokens: int
    peak_megabytes: int = field(default_factory=peak_megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="pairs (default: generated ones)")
    parser.add_argument("--model", default="nli-base")
    parser.add_argument("--pairs", type=int, default=120)
    parser.add_argument("--batch", type=int, default=16, help="of transformers")
    options = parser.parse_args()
    entry = load_catalog(Path.cwd())[options.model]
    entry = entry.model_copy(update={"threads": entry.threads or os.process_cpu_count()})
    pairs = _pairs(options.data, options.pairs + _WARM_UP)
    laps = {
        OURS: apart(ours, entry, pairs),
        f"{OURS} f32": apart(ours, entry.model_copy(update={"precision": "f32"}), pairs),
        FULL: apart(theirs, entry, pairs, "float32", options.batch),
        "transformers bf16": apart(theirs, entry, pairs, "bfloat16", options.batch),
    }
    count, read_whole = len(pairs) - _WARM_UP, laps[OURS].scores[0].keys()
    print(f"{count} pairs, {entry.name}, {entry.threads} threads. Milliseconds a pair:")
    print(f"{'':18} in turn   ratio  batched   ratio  tokens  peak MB  largest difference")
    mine, exact = laps[OURS], laps[FULL].scores[0]
    for name, lap in laps.items():
        gaps = [abs(scores[pair] - exact[pair]) for scores in lap.scores for pair in read_whole]
        print(
            f"{name:18} {lap.in_turn / count * 1000:7.1f} {lap.in_turn / mine.in_turn:6.2f}x "
            f"{lap.batched / count * 1000:8.1f} {lap.batched / mine.batched:6.2f}x "
            f"{lap.tokens / count:7.0f} {lap.peak_megabytes:8} {max(gaps, default=math.nan):8.3f}"
        )
    print(f"Differences are in log-odds from {FULL}, on the {len(read_whole)} pairs read whole.")


def ours(entry: HubClassifier, pairs: Sequence[Pair]) -> Lap:
    engine = Noting(open_engine(entry))
    checker = uncertified(SCORER, engine, "supported")

    def score(some: Sequence[Pair]) -> dict[Pair, float]:
        decided = zip(some, checker.check_many(some), strict=True)
        return {p: d.score for p, d in decided if d.weakest == Weakest(p[1], p[0])}

    timed = _time(score, score, pairs)
    replies = list(engine.replies.values())[_WARM_UP:]
    return Lap(*timed, tokens=sum(reply.prompt_tokens for reply in replies))


def theirs(entry: HubClassifier, pairs: Sequence[Pair], dtype: str, batch: int) -> Lap:
    """Each pair is one input, cut to fit."""
    torch.set_num_threads(entry.threads)
    tokenizer = AutoTokenizer.from_pretrained(entry.repo, revision=entry.revision)
    model = AutoModelForSequenceClassification.from_pretrained(
        entry.repo, revision=entry.revision, dtype=getattr(torch, dtype)
    )
    label = model.config.label2id.get(entry.pass_label, entry.pass_label)

    def encode(some: Sequence[Pair], **options: object) -> Mapping:
        return tokenizer(list(some), truncation=True, max_length=_LONGEST, **options)

    @torch.inference_mode()
    def score(some: Sequence[Pair]) -> dict[Pair, float]:
        logits = model(**encode(some, padding=True, return_tensors="pt")).logits.float().numpy()
        return {pair: log_odds(row, label) for pair, row in zip(some, logits, strict=True)}

    def in_batches(some: Sequence[Pair]) -> dict[Pair, float]:
        lengths = dict(zip(some, map(len, encode(some)["input_ids"]), strict=True))
        batches = itertools.batched(sorted(some, key=lengths.get), batch, strict=False)
        return {**score(each) for each in batches}

    tokens = sum(map(len, encode(pairs[_WARM_UP:])["input_ids"]))
    return Lap(*_time(score, in_batches, pairs), tokens=tokens)


def _time(one: Callable, many: Callable, pairs: Sequence[Pair]) -> tuple[float, float, list]:
    one(pairs[:1])
    many(pairs[1:_WARM_UP])
    began = time.perf_counter()
    in_turn = {**one([pair]) for pair in pairs[_WARM_UP:]}
    middle = time.perf_counter()
    batched = many(pairs[_WARM_UP:])
    return middle - began, time.perf_counter() - middle, [in_turn, batched]


def _pairs(data: Path | None, count: int) -> list[Pair]:
    if data is None:
        return [(row["reference"], row["text"]) for row in map(inputs.pair, range(count))]
    items = load_pairs(data, columns={}, labels={}, seed=0, relation="supported").items
    pairs = sorted({(item.reference, item.text) for item in items})
    return random.Random(0).sample(pairs, min(count, len(pairs)))


if __name__ == "__main__":
    main()
