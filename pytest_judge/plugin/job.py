"""What measuring, certifying, auditing and regrading share: tests that no path names."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from pathlib import Path

import pytest

from pytest_judge.plugin.settings import Settings


class Job(ABC):
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.config = config
        self.settings = settings
        if settings.takes_over:
            config.args = [str(file) for file in self.found_files()]
            config.args_source = pytest.Config.ArgsSource.ARGS

    @abstractmethod
    def own_nodes(self, session: pytest.Session) -> list[pytest.Collector]:
        """What this job adds to whatever pytest collects."""

    def found_files(self) -> list[Path]:
        """The user's files that belong to this job when no path is given."""
        return []

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        # Added to the session itself: as paths, they would bring in the conftest.py files around
        # the installed package, and long ids.
        report = yield
        if isinstance(collector, pytest.Session) and report.passed:
            report.result[:0] = self.own_nodes(collector)
        return report
