"""Where the project is, and what the paths in options are relative to."""

import itertools
import sys
from pathlib import Path

import pytest
from _pytest.config.findpaths import get_common_ancestor, get_dirs_from_args, locate_config

from pytest_judge.errors import JudgeError
from pytest_judge.plugin import options
from pytest_judge.support.files import expand_home


def project_root(config: pytest.Config) -> Path:
    """pytest's rootdir, unless pytest chose it by taking an option's value for a test path."""
    words = [str(word) for word in config.invocation_params.args]
    mistaken = [
        (option, word)
        for option, word in itertools.pairwise(words)
        if options.OPTIONS.get(option.removeprefix("--judge-"), [None])[0]
        and option.startswith("--judge-")
        and Path(word).exists()
    ]
    if not mistaken or config.option.inifilename or config.option.rootdir:
        return config.rootpath
    here = config.invocation_params.dir
    ancestor = get_common_ancestor(here, get_dirs_from_args(config.option.file_or_dir))
    ini = locate_config(here, [ancestor])[1]
    if ini != config.inipath:
        option, word = mistaken[0]
        raise JudgeError(
            f"pytest took {word} for a test path, and so "
            + (f"ignored {ini}" if ini else f"read {config.inipath}")
            + f". Write it as {option}={word}"
        )
    return ini.parent if ini else here


def folder_of(config: pytest.Config, name: str) -> Path:
    """Paths are relative to where they are written: the shell's folder, or the project's."""
    return config.invocation_params.dir if options.typed(config, name) else project_root(config)


def path_option(config: pytest.Config, name: str) -> Path | None:
    given = options.value(config, name)
    return folder_of(config, name) / expand_home(given) if given else None


def report_folder(config: pytest.Config) -> Path:
    return path_option(config, "report") or project_root(config) / "reports" / "latest"


def shown(config: pytest.Config, path: Path) -> Path:
    here = config.invocation_params.dir
    return path.relative_to(here) if path.is_relative_to(here) else path


def allow_project_imports(config: pytest.Config) -> None:
    """Let `module:function` name a module of the project, as `python -m pytest` would."""
    for folder in map(str, (project_root(config), config.invocation_params.dir)):
        if folder not in sys.path:
            sys.path.append(folder)
