"""The pytest layer. This entry module is loaded in every run, so it only declares things."""

# pytest evaluates the annotations of fixtures, which would load what they name.
from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder

import pytest

from pytest_judge.plugin import deferred, options


class _OwnModules:
    """pytest rewrites the asserts in all of a plugin's package, and so ignores the bytecode that
    pip compiled. That costs half a second wherever it has no cache of its own, as in CI.
    """

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("pytest_judge.") else None


def pytest_addoption(parser: pytest.Parser) -> None:
    options.declare(parser)


def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if not options.value(config, "list"):
        return None
    return deferred.show_listing(config)


def pytest_configure(config: pytest.Config) -> None:
    sys.meta_path.insert(0, _OwnModules)
    config.add_cleanup(lambda: sys.meta_path.remove(_OwnModules))
    if options.asks_for_work(config):
        deferred.register_mode(config)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_logreport(report: pytest.TestReport | pytest.CollectReport) -> None:
    # Any test may quote a judged text once the package is in use, with or without a fixture.
    if report.failed and "pytest_judge.errors" in sys.modules:
        deferred.disarm(report)


pytest_collectreport = pytest_runtest_logreport


@pytest.fixture(scope="session")
def judge_model(request: pytest.FixtureRequest) -> Iterator[deferred.Judge]:
    """Each model of --judge-model in turn. It stays loaded until its last test has run."""
    if not hasattr(request, "param"):
        pytest.skip("needs --judge-model")
    yield request.param
    request.param.close()


@pytest.fixture
def judge_item(request: pytest.FixtureRequest) -> deferred.Question:
    """Each seeded item in each framing and option order. Pass it to `judge_model.ask`."""
    if not hasattr(request, "param"):
        pytest.skip("needs --judge-model")
    question: deferred.Question = request.param
    return question


@pytest.fixture(scope="session")
def judge_checker(pytestconfig: pytest.Config) -> Iterator[deferred.Checker]:
    """The certified checker of --judge-checker, by default the report folder's."""
    with deferred.load_checker(pytestconfig) as checker:
        yield checker
