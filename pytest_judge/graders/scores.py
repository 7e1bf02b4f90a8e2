"""Reading a verdict from the odds of the two answer words."""

import math
from collections.abc import Mapping

from pytest_judge.records import FAIL, NUMERIC_NOISE, PASS, Reading

# With less probability than this on the two words, the judge was about to say something else.
LEAST_PROBABILITY = 0.5
_FLOOR = 1e-12


def log_odds(probabilities: Mapping[str, float], words: tuple[str, ...]) -> float | None:
    """The natural logarithm of the odds of PASS against FAIL, if they mean anything."""
    for_pass, for_fail = (probabilities.get(word, 0.0) for word in words)
    if not for_pass + for_fail >= LEAST_PROBABILITY:
        return None
    return math.log(max(for_pass, _FLOOR) / max(for_fail, _FLOOR))


def read_score(
    _reply: str,
    *,
    probabilities: Mapping[str, float],
    words: tuple[str, ...] = (PASS, FAIL),
    band: tuple[float, float] = (-NUMERIC_NOISE / 2, NUMERIC_NOISE / 2),
) -> Reading:
    """PASS above the band, FAIL below it, and no answer inside it."""
    score = log_odds(probabilities, words)
    if score is None:
        return Reading(None, f"unsure: too little probability on {' or '.join(words)}")
    low, high = band
    if score > high:
        return Reading(PASS, f"log-odds {score:.2f}, above {high:.2f}")
    if score < low:
        return Reading(FAIL, f"log-odds {score:.2f}, below {low:.2f}")
    return Reading(None, f"unsure: log-odds {score:.2f}, between {low:.2f} and {high:.2f}")
