"""Hypothesis strategies whose every draw carries its true answer."""

from pytest_judge.strategies.code import code_replies
from pytest_judge.strategies.items import items
from pytest_judge.strategies.misleading import MisleadingReply, misleading_replies
from pytest_judge.strategies.replies import (
    ChoiceReply,
    VerdictReply,
    choice_replies,
    json_verdict_replies,
    verdict_replies,
)
from pytest_judge.strategies.skills import (
    SkillReply,
    claim_replies,
    failing_file_replies,
    injection_replies,
    route_replies,
    value_replies,
)

__all__ = [
    "ChoiceReply",
    "MisleadingReply",
    "SkillReply",
    "VerdictReply",
    "choice_replies",
    "claim_replies",
    "code_replies",
    "failing_file_replies",
    "injection_replies",
    "items",
    "json_verdict_replies",
    "misleading_replies",
    "route_replies",
    "value_replies",
    "verdict_replies",
]
