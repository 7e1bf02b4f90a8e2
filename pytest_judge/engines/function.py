"""A Python function as a judge: `f(reference, text)`."""

import numbers
import time
from collections.abc import Sequence
from dataclasses import replace

from pytest_judge.engines.interface import Replies
from pytest_judge.errors import JudgeError
from pytest_judge.models.catalog import ModelEntry
from pytest_judge.records import FAIL, PASS, JudgeInfo, Reply, Request
from pytest_judge.support.functions import fingerprint, load_function


class FunctionEngine:
    def __init__(self, entry: ModelEntry) -> None:
        assert entry.function is not None
        self._name = entry.function
        self._function = load_function(entry.function)
        self.info = JudgeInfo(
            entry.name, "function", fingerprint(entry.function), parameters=entry.parameters
        )

    def key(self, request: Request) -> None:
        """What a function calls can change at any time, so its replies are never reused."""

    def stream(self, requests: Sequence[Request]) -> Replies:
        for request in requests:
            began = time.perf_counter()
            try:
                returned = self._function(request.reference, request.text)
            except Exception as error:
                raise JudgeError(
                    f"the judge {self._name}(reference, text) raised {type(error).__name__}: "
                    f"{error}. The text was {request.text[:200]!r}."
                ) from error
            seconds = time.perf_counter() - began
            yield request, replace(self._reply(returned, request), seconds=seconds)

    def close(self) -> None:
        """There is nothing to free."""

    def _reply(self, returned: object, request: Request) -> Reply:
        for_pass, for_fail = request.answers
        # NumPy's scalars, which classifiers return, are not Python's.
        value = returned.item() if getattr(returned, "shape", None) == () else returned  # type: ignore[attr-defined]
        if isinstance(value, str):
            if value not in (PASS, FAIL):
                return Reply(value)
            value = value == PASS
        # Asked for odds, a function that mixes bools with probabilities means 1 and 0.
        if isinstance(value, bool) and not request.wants_odds:
            return Reply(for_pass if value else for_fail)
        if isinstance(value, numbers.Real) and 0 <= (probability := float(value)) <= 1:
            return Reply(
                for_pass if probability > 0.5 else for_fail,
                probabilities={for_pass: probability, for_fail: 1 - probability},
            )
        raise JudgeError(
            f"the judge {self._name} returned {returned!r}. Return a bool, "
            '"PASS" or "FAIL", or a probability of PASS from 0 to 1.'
        )
