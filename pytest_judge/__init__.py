"""Measure, gate and certify the small models that check other models' output."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_judge import graders, strategies
    from pytest_judge.checker import Checker, Decision
    from pytest_judge.errors import JudgeError

__all__ = ["Checker", "Decision", "JudgeError", "graders", "strategies"]

_HOMES = {"Checker": "checker", "Decision": "checker", "JudgeError": "errors"}


def __getattr__(name: str) -> Any:
    """pytest imports this package in every run, so it loads nothing until it is used."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = importlib.import_module(f"{__name__}.{_HOMES.get(name, name)}")
    return getattr(module, name) if name in _HOMES else module
