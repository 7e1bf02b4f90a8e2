"""What the entry module needs only when the plugin is used.

pytest reads every attribute of a plugin, which would load a lazy import that stood in that module.
"""

lazy from pytest_judge.checker import Checker
lazy from pytest_judge.plugin.checking import load_checker
lazy from pytest_judge.plugin.console import disarm
lazy from pytest_judge.plugin.listing import show_listing
lazy from pytest_judge.plugin.modes import register_mode
lazy from pytest_judge.records import Question
lazy from pytest_judge.running.judge import Judge

__all__ = [
    "Checker",
    "Judge",
    "Question",
    "disarm",
    "load_checker",
    "register_mode",
    "show_listing",
]
