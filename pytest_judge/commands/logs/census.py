"""What is counted while a log goes by, in memory that does not grow with it."""

import zlib
from collections import Counter

from pytest_judge.analysis.statistics import effective_size
from pytest_judge.commands.logs.verdicts import Checked
from pytest_judge.items.pairs.columns import PairRow
from pytest_judge.support.files import encode

# References that fall in one bucket count as one, which can only widen an interval.
_BUCKETS = 2**16


class Census:
    def __init__(self) -> None:
        self.verdicts: Counter[str] = Counter()
        self.judged = 0
        self.earlier = 0
        self._references: Counter[int] = Counter()

    def add(self, checked: Checked) -> None:
        self.verdicts[checked.verdict] += 1
        self.earlier += checked.is_earlier
        if checked.is_judged and isinstance(checked.row, PairRow):
            self.judged += 1
            self._references[zlib.crc32(encode(checked.row.reference)) % _BUCKETS] += 1

    @property
    def worth(self) -> float:
        """In independent rows, since those on one reference may stand or fall together."""
        return max(effective_size(self._references.values()), 1)
