"""Reading a verdict from the odds of PASS."""

import math
from collections.abc import Mapping

from pytest_judge.records import PASS, UNSURE, Band, Reading
lazy from pytest_judge.voting import VERDICTS, by_band

# With less probability than this on the two words, the judge was about to say something else.
LEAST_PROBABILITY = 0.5
_FLOOR = 1e-12


def log_odds(for_pass: float, for_fail: float) -> float:
    return math.log(max(for_pass, _FLOOR) / max(for_fail, _FLOOR))


def score_of_words(
    probabilities: Mapping[str, float], words: tuple[str, ...], *, decides: bool
) -> float | None:
    """The log-odds of the first word. A score that decides needs the two to be likely at all."""
    for_pass, for_fail = (probabilities.get(word, 0.0) for word in words)
    is_likely = for_pass + for_fail >= (LEAST_PROBABILITY if decides else math.ulp(0))
    return log_odds(for_pass, for_fail) if is_likely else None


def read_score(_reply: str, *, score: float | None, band: Band) -> Reading:
    """PASS above the band, FAIL below it, and no answer inside it."""
    if score is None:
        return Reading(None, "unsure: it puts too little on either answer")
    low, high = band
    verdict = VERDICTS[int(by_band(score, low, high))]
    if verdict == UNSURE:
        return Reading(None, f"unsure: log-odds {score:.2f}, between {low:.2f} and {high:.2f}")
    side = f"above {high:.2f}" if verdict == PASS else f"below {low:.2f}"
    return Reading(verdict, f"log-odds {score:.2f}, {side}")
