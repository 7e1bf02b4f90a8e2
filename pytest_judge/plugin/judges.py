"""The judges of a run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pytest

from pytest_judge.plugin.console import as_usage_error, uncaptured
from pytest_judge.plugin.settings import Settings
from pytest_judge.records import JudgeInfo
from pytest_judge.running.judge import Judge
from pytest_judge.running.progress import Say, say_nothing
from pytest_judge.running.store import Store
from pytest_judge.support.files import cache_folder


def worker_count(config: pytest.Config) -> int:
    return int(getattr(config, "workerinput", {}).get("workercount", 1))


def make_judges(config: pytest.Config, settings: Settings, say: Say = say_nothing) -> list[Judge]:
    store = Store(cache_folder() / "replies.sqlite")
    config.add_cleanup(store.close)
    judges = [
        Judge(entry, store, fresh=settings.fresh, workers=worker_count(config), say=say)
        for entry in settings.models.values()
    ]
    for judge in judges:
        config.add_cleanup(judge.close)
    return judges


def open_judges(config: pytest.Config, judges: Sequence[Judge]) -> None:
    """Fetch and check every model before any runs, and once for all workers."""
    with as_usage_error(), uncaptured(config):
        for judge in judges:
            judge.open()


def describe_judges(settings: Settings, judges: Sequence[Judge]) -> dict[str, JudgeInfo]:
    infos = (judge.info for judge in judges)
    return {
        info.name: replace(info, settings={**info.settings, "spec": spec})
        for spec, info in zip(settings.models, infos, strict=True)
    }


def thinking_notes(judges: Sequence[Judge], wanted: Sequence[bool]) -> Iterator[str]:
    for judge in judges:
        modes = judge.thinking_modes(wanted)
        if modes != wanted and modes[0]:
            yield f"{judge.name} cannot switch its thinking off, so it was asked with thinking."
        elif modes != wanted:
            yield f"{judge.name} cannot switch thinking on, so it was asked without."
