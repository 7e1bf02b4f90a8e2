"""A log's wrong share, from its share of PASS and the errors in a certificate (Rogan and Gladen).

If a share w of the texts is wrong, then (1 - w) * accepted + w * let_through of them get PASS. The
interval holds each w at which that could be the log's share, given the margins of all three.
"""

from bisect import bisect_left

from pytest_judge.analysis.logs.shares import Share, binomial_share, weighted_sum
from pytest_judge.deciding.certificate import Certificate, Tested

_STEPS = 2000


def corrected_share(certificate: Certificate, passed: float, rows: float) -> Share | None:
    """None if no wrong share explains the share `passed` of so many independent rows."""
    let_through, withheld = error_rates(certificate)
    if let_through.estimate + withheld.estimate >= 1:
        return None
    not_passed = binomial_share(1 - passed, rows)

    def is_possible(wrong: float) -> bool:
        gap = weighted_sum([(1 - wrong, withheld), (-wrong, let_through), (-1, not_passed)])
        return gap.lower <= -wrong <= gap.upper

    raw = (not_passed.estimate - withheld.estimate) / (1 - let_through.estimate - withheld.estimate)
    estimate = min(max(raw, 0.0), 1.0)
    steps = (estimate, *(step / _STEPS for step in range(_STEPS + 1)))
    if not (possible := list(filter(is_possible, steps))):
        return None
    lower, upper = max(min(possible) - 1 / _STEPS, 0.0), min(max(possible) + 1 / _STEPS, 1.0)
    return Share(estimate, lower, upper)


def error_rates(certificate: Certificate) -> tuple[Share, Share]:
    """The share of wrong texts that get PASS, and the share of right ones that do not."""
    wrong, right = certificate.wrong_texts, certificate.right_texts
    if certificate.let_through is not None and certificate.accepted is not None:
        most_passed, most_withheld = certificate.let_through, 1 - certificate.accepted
    else:
        most_passed = wrong.error_bound or 1
        most_withheld = 1 - (1 - (right.error_bound or 1)) * (1 - (right.unsure_bound or 1))
    return (
        _as_proven(wrong.errors, wrong, most_passed),
        _as_proven(right.texts - right.correct, right, most_withheld),
    )


def _as_proven(count: int, tested: Tested, bound: float) -> Share:
    """Plain counts would claim too much: the test stopped early or chose its threshold, and its
    rows may share references. Its proven bound paid for all that, so the sample is taken to be
    worth only as many rows as would give that bound.
    """
    share = count / max(tested.texts, 1)
    worth = bisect_left(
        range(1, tested.texts + 1), True, key=lambda n: binomial_share(share, n).upper < bound
    )
    return binomial_share(share, max(worth, 1))
