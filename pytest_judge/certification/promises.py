"""What --judge-certify asks for."""

import re

from pytest_judge.certification.both_ways import BothWays
from pytest_judge.certification.safe_pass import SafePass
from pytest_judge.errors import JudgeError

type Promise = BothWays | SafePass

_SHARE = r"(\d+\.?\d*|\.\d+)(%?)"
_LIMIT = re.compile(rf"(?:(let_through)<=?|(accepted)>=?){_SHARE}")


def parse_promise(text: str) -> Promise:
    written = "".join(text.lower().replace("-through", "_through").split())
    if (bare := re.fullmatch(_SHARE, written)) and 0.5 < (target := _share(*bare.groups())) < 1:
        return BothWays(target)
    parts = [_LIMIT.fullmatch(part) for part in written.split(",")]
    limits = {found[1] or found[2]: _share(found[3], found[4]) for found in parts if found}
    if len(limits) < len(parts) or "let_through" not in limits:
        raise JudgeError(
            f"--judge-certify is {text!r}. Give 'let_through<=0.1,accepted>=0.6', with the quotes, "
            "or a share between 0.5 and 1, such as 0.9."
        )
    promise = SafePass(**limits)
    if not 0 < promise.let_through < promise.accepted < 1:
        raise JudgeError(
            f"--judge-certify: {promise} could be kept by a coin, or by nothing. Give shares "
            "between 0 and 1, with accepted above let_through."
        )
    return promise


def _share(number: str, percent: str) -> float:
    return round(float(number) / (100 if percent else 1), 9)
