"""Measure, gate and certify the small models that check other models' output."""

# pytest imports this package in every run, so it loads nothing until it is used.
lazy from pytest_judge import graders, strategies
lazy from pytest_judge.checker import Checker, Decision
lazy from pytest_judge.errors import JudgeError

__all__ = ["Checker", "Decision", "JudgeError", "graders", "strategies"]
