"""The pytest layer. This entry module is loaded in every run, so it only declares things."""

from collections.abc import Iterator

import pytest

from pytest_judge.plugin import options
lazy from pytest_judge.checker import Checker
lazy from pytest_judge.plugin.checking import load_checker
lazy from pytest_judge.plugin.listing import show_listing
lazy from pytest_judge.plugin.modes import register_mode
lazy from pytest_judge.records import Question
lazy from pytest_judge.running.judge import Judge


def pytest_addoption(parser: pytest.Parser) -> None:
    options.declare(parser)


def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if not options.value(config, "list"):
        return None
    return show_listing(config)


def pytest_configure(config: pytest.Config) -> None:
    if options.asks_for_work(config):
        register_mode(config)


@pytest.fixture(scope="session")
def judge_model(request: pytest.FixtureRequest) -> Iterator[Judge]:
    """Each model of --judge-model in turn. It stays loaded until its last test has run."""
    if not hasattr(request, "param"):
        pytest.skip("needs --judge-model")
    yield request.param
    request.param.close()


@pytest.fixture
def judge_item(request: pytest.FixtureRequest) -> Question:
    """Each seeded item in each framing and option order. Pass it to `judge_model.ask`."""
    if not hasattr(request, "param"):
        pytest.skip("needs --judge-model")
    question: Question = request.param
    return question


@pytest.fixture(scope="session")
def judge_checker(pytestconfig: pytest.Config) -> Iterator[Checker]:
    """The certified checker of --judge-checker, by default the report folder's."""
    with load_checker(pytestconfig) as checker:
        yield checker
