"""Drawing rows to label in one pass over a log, and the sheet that holds them."""

import hashlib
import heapq
import math
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pytest_judge.commands.logs.tables import STREAMED, as_sheet, require_suffix
from pytest_judge.commands.logs.verdicts import content
from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.columns import PairRow
from pytest_judge.items.pairs.sheets import KEY, Key
from pytest_judge.support.files import replacing


class Drawn(NamedTuple):
    key: Key
    pair: PairRow
    stratum: str


class Draw:
    """Each row gets a lot, and the highest lots of each stratum are the sample."""

    def __init__(self, kind: str, size: int, seed: int, checker: str = "") -> None:
        self.rows: Counter[str] = Counter()
        self._kind, self._size, self._seed = kind, size, seed
        self._rng = random.Random(f"{seed}/{kind}")
        self._source = hashlib.sha256(checker.encode())
        self._highest: defaultdict[str, list[tuple[float, PairRow]]] = defaultdict(list)

    def offer(self, pair: PairRow, stratum: str = "") -> None:
        self.rows[stratum] += 1
        self._source.update(content(pair._replace(row_id="", slices={})) + stratum.encode())
        heap = self._highest[stratum]
        push = heapq.heappush if len(heap) < self._size else heapq.heappushpop
        push(heap, (self._rng.random(), pair))

    def sample(self) -> list[Drawn]:
        """In an order that is random, and says nothing of the strata."""
        chosen = [
            (pair, stratum)
            for stratum, count in allotted(self.rows, self._size).items()
            for _, pair in heapq.nlargest(count, self._highest[stratum])
        ]
        if len(self.rows) > 1:  # with one stratum, a larger sample starts with the smaller one
            random.Random(self._seed).shuffle(chosen)
        source = self._source.hexdigest()[:10]
        return [
            Drawn(Key(self._kind, place, len(chosen), self._seed, source), *each)
            for place, each in enumerate(chosen, 1)
        ]


def require_new(sheet: Path) -> None:
    require_suffix(sheet, (".xlsx", *STREAMED))
    if sheet.exists():
        raise JudgeError(f"{sheet} exists, and may hold labels. Move it, or name another sheet.")


def write_sheet(sheet: Path, sample: Sequence[Drawn]) -> None:
    if not sample:
        raise JudgeError("no row has a reference and a text to label. Check --columns.")
    has_questions = any(each.pair.question for each in sample)
    rows = []
    for key, pair, _ in sample:
        row = {KEY: str(key), "id": pair.row_id or str(pair.number)}
        row |= {"question": pair.question} if has_questions else {}
        row |= {"reference": pair.reference, "text": pair.text, "label": ""}
        rows.append(row | {name: value for name, value in pair.slices.items() if name not in row})
    require_new(sheet)
    with replacing(sheet) as draft:
        draft.write_bytes(as_sheet(sheet, rows))


def allotted(rows: Mapping[str, int], size: int) -> Counter[str]:
    """In proportion, and at least one each. Labelled rows get copied into other files without
    their keys, and there a verdict that had more than its share would skew a certificate.
    """
    counts: Counter[str] = Counter()
    for _ in range(min(size, sum(rows.values()))):
        # Huntington and Hill's rule, which gives no stratum more rows than it has.
        claims = {each: math.sqrt(counts[each] * (counts[each] + 1)) / rows[each] for each in rows}
        counts[min(sorted(claims), key=claims.__getitem__)] += 1
    return counts
