"""One job for each run: measure, certify, audit or regrade."""

import pytest

from pytest_judge.plugin import locations, options
from pytest_judge.plugin.console import as_usage_error
from pytest_judge.plugin.settings import Settings, read_settings
lazy from pytest_judge.plugin.auditing import Auditing
lazy from pytest_judge.plugin.certifying import Certifying
lazy from pytest_judge.plugin.measuring import Measuring
lazy from pytest_judge.plugin.recording import Recording
lazy from pytest_judge.plugin.regrading import Regrading


def register_mode(config: pytest.Config) -> None:
    with as_usage_error():
        locations.allow_project_imports(config)
        settings = read_settings(config)
        _arrange_workers(config, settings)
        for plugin in _plugins(config, settings):
            config.pluginmanager.register(plugin)


def _plugins(config: pytest.Config, settings: Settings) -> list[object]:
    if settings.mode == "regrade":
        return [Regrading(config, settings)]
    if settings.mode == "audit":
        return [Auditing(config, settings)]
    if settings.mode == "certify":
        return [Certifying(config, settings)]
    measuring = Measuring(config, settings)
    return [measuring] if hasattr(config, "workerinput") else [measuring, Recording(measuring)]


def _arrange_workers(config: pytest.Config, settings: Settings) -> None:
    if hasattr(config, "workerinput"):
        config.option.loadgroup = True
    elif (dist := getattr(config.option, "dist", "no")) == "no":
        return
    elif dist != "load" and not options.typed(config, settings.mode):
        return  # an ordinary run, whose tests may depend on how they are distributed
    elif settings.mode == "model":
        # Tests that share prompts form a group, and groups go out in order, model by model.
        config.option.dist = "loadgroup"
        config.option.loadscopereorder = False
    else:
        # The other jobs are one piece of work, which uses every core that it can.
        config.option.dist = "no"
        config.option.tx = []
