"""Finds the checker for the `judge_checker` fixture."""

import pytest

from pytest_judge.checker import Checker
from pytest_judge.errors import JudgeError
from pytest_judge.plugin import locations
from pytest_judge.plugin.console import failure, uncaptured
from pytest_judge.reports.folder import CHECKER


def load_checker(config: pytest.Config) -> Checker:
    try:
        path = locations.path_option(config, "checker") or locations.report_folder(config) / CHECKER
        if not path.exists():
            raise JudgeError(
                f"there is no checker at {path}. Make one with --judge-certify, or name one with "
                "--judge-checker=FILE or the ini key judge_checker."
            )
        locations.allow_project_imports(config)
        with uncaptured(config):
            return Checker.load(path)
    except JudgeError as error:
        raise failure(str(error)) from None
