"""Which tasks a run is about: built-in ones, the user's files, and a data file."""

import os
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_judge.errors import JudgeError
from pytest_judge.plugin import options
from pytest_judge.plugin.job import Job
from pytest_judge.plugin.settings import Settings
from pytest_judge.questions.framings import FRAMINGS
from pytest_judge.questions.tasks import Task, builtin_task_files, load_task

DEFAULT_TASKS = ("judgment", "framing")
SUFFIXES = (".judge.yaml", ".judge.yml")


class TaskCollection(Job):
    """The hooks that find tasks. Each job says what kind of node a task becomes."""

    default_tasks: tuple[str, ...] = DEFAULT_TASKS

    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        super().__init__(config, settings)
        self.notes: list[str] = []
        self._paths: dict[str, Path] = {}

    @abstractmethod
    def make_node(self, parent: pytest.Collector, **place: Any) -> pytest.Collector: ...

    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> pytest.Collector | None:
        is_task = file_path.name.lower().endswith(SUFFIXES)
        return self.make_node(parent, path=file_path) if is_task else None

    def own_nodes(self, session: pytest.Session) -> list[pytest.Collector]:
        return [self.make_node(session, path=p, nodeid=p.name) for p in self.builtin_files()]

    def found_files(self) -> list[Path]:
        here = self.config.invocation_params.dir
        return [] if self.settings.tasks else list(_find_task_files(self.config, here))

    def builtin_files(self) -> list[Path]:
        settings, paths = self.settings, self.config.option.file_or_dir
        if settings.tasks:
            return [builtin_task_files()[name] for name in settings.tasks]
        if settings.data:
            return [] if any(path.lower().endswith(SUFFIXES) for path in paths) else [settings.data]
        return [] if paths else [builtin_task_files()[name] for name in self.default_tasks]

    def task_at(self, path: Path) -> Task | None:
        """The task as this run asks it. None if it cannot be asked of the user's data."""
        task = Task(name="data") if path == self.settings.data else load_task(path)
        if self._paths.setdefault(task.name, path) != path:
            raise JudgeError(
                f"{path} and {self._paths[task.name]} both define the task {task.name!r}. "
                "Give one of them another file name, or a 'name'."
            )
        if task.lacks and set(self.settings.tasks) == set(builtin_task_files()):
            self.notes.append(f"{task.name} was left out: {task.lacks}")
            return None
        overrides = (
            options.typed(self.config, "relation") or "relation" not in task.model_fields_set
        )
        if self.settings.relation and overrides and not task.exercise:
            task = task.model_copy(update={"relation": self.settings.relation})
        return self._with_data(task) if self.settings.data else task

    def _with_data(self, task: Task) -> Task | None:
        framings = tuple(name for name in task.framings if not FRAMINGS[name].needs_rewording)
        if task.exercise or not framings:
            self.notes.append(f"{task.name} needs generated items, so it was left out.")
            return None
        if left_out := [name for name in task.framings if name not in framings]:
            self.notes.append(f"{task.name}: {left_out[0]} needs generated items; it was left out.")
        columns = self.settings.columns or task.columns
        kept = {"framings": framings} if left_out else {}
        return task.model_copy(update={"data": self.settings.data, "columns": columns, **kept})


def _find_task_files(config: pytest.Config, top: Path) -> Iterator[Path]:
    """Skips what pytest skips, but loads no conftest.py on the way."""

    def wanted(path: Path) -> bool:
        try:
            return not config.hook.pytest_ignore_collect(collection_path=path, config=config)
        except PermissionError:
            return False

    for folder, folders, files in os.walk(top):
        folders[:] = sorted(name for name in folders if wanted(Path(folder, name)))
        tasks = (Path(folder, name) for name in sorted(files) if name.lower().endswith(SUFFIXES))
        yield from filter(wanted, tasks)
