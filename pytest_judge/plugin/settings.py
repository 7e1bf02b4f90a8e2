"""The options of one run, checked and converted."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import pytest

from pytest_judge.analysis.gates import Gate, parse_gate
from pytest_judge.errors import JudgeError, unknown
from pytest_judge.items.pairs.loading import parse_columns
from pytest_judge.models.catalog import find_model, load_catalog
from pytest_judge.models.entries import ModelEntry
from pytest_judge.plugin import locations, options
from pytest_judge.questions.framings import FRAMINGS
from pytest_judge.questions.plans import Plan
from pytest_judge.questions.tasks import MAX_ITEMS, builtin_task_files
from pytest_judge.records import RelationName

MAX_RUNS = 100
_RELATIONS: dict[str, RelationName] = {name: name for name in get_args(RelationName)}
_THINK = {"off": (False,), "on": (True,), "both": (False, True)}
# The jobs in which an option means something, for those that would mislead if they were ignored.
_ONLY_WITH = {
    "gate": ("model",),
    "target": ("model",),
    "baseline": ("model",),
    "certify": ("certify",),
    "audit": ("audit",),
    "model": ("model", "certify", "audit"),
}


@dataclass(frozen=True)
class Settings:
    mode: str
    takes_over: bool  # typed with no paths, so the project's ordinary tests are left out
    models: Mapping[str, ModelEntry]  # by the user's spelling
    tasks: tuple[str, ...]  # only those asked for
    plan: Plan
    think: tuple[bool, ...]
    data: Path | None
    columns: str
    relation: RelationName | None  # for the tasks that name none, or for all if typed
    report: Path
    gates: tuple[Gate, ...]
    baseline: Path | None
    target: float
    certify: str  # the promise, as the user wrote it
    fresh: bool
    regrade: Path | None
    accept: bool


def read_settings(config: pytest.Config) -> Settings:
    for name in options.OPTIONS:
        given = options.typed(config, name)
        # An unset shell variable must not turn a certification or a gate off.
        if given == "" or (isinstance(given, list) and "" in given):
            raise JudgeError(f"--judge-{name} is empty. Give it a value, or leave it out.")
    words = {str(word).partition("=")[0] for word in config.invocation_params.args}
    mode = _mode(config, words)
    columns = options.value(config, "columns")
    parse_columns(columns)
    if options.typed(config, "columns") and not options.value(config, "data"):
        raise JudgeError("--judge-columns describes a data file. Add --judge-data=FILE.")
    return Settings(
        mode=mode,
        takes_over=not config.option.file_or_dir
        and any(f"--judge-{name}" in words for name in (*options.MODES, "task", "data")),
        models=_models(config) if mode in ("model", "certify") else {},
        tasks=_tasks(config),
        plan=_plan(config, mode),
        think=_choice(config, "think", _THINK) or _THINK["off"],
        data=locations.path_option(config, "data"),
        columns=columns,
        relation=_choice(config, "relation", _RELATIONS),
        report=locations.report_folder(config),
        gates=tuple(parse_gate(gate, FRAMINGS) for gate in options.value(config, "gate")),
        baseline=locations.path_option(config, "baseline"),
        target=_target(options.value(config, "target") or "0.9"),
        certify=options.value(config, "certify"),
        fresh=options.value(config, "fresh"),
        regrade=locations.path_option(config, "regrade"),
        accept=options.value(config, "accept"),
    )


def _mode(config: pytest.Config, words: Collection[str]) -> str:
    modes = [mode for mode in options.MODES if options.value(config, mode)]
    mode = next((m for m in modes if options.typed(config, m)), modes[0] if modes else "model")
    for name, jobs in _ONLY_WITH.items():
        if options.typed(config, name) and mode not in jobs:
            raise JudgeError(f"--judge-{name} does not go with --judge-{mode}. Run them apart.")
    # Typing another job sets the ini file's gates aside. A second setting must not.
    for name in ("gate", "baseline"):
        if options.value(config, name) and mode != "model" and f"--judge-{mode}" not in words:
            raise JudgeError(
                f"judge_{name} would never be applied, since judge_{mode} is set too and runs in "
                f"place of the measurement. Remove that setting, and type --judge-{mode} to run it."
            )
    has_file = mode == "regrade" or (mode == "model" and options.value(config, "baseline"))
    if options.typed(config, "accept") and not has_file:
        raise JudgeError("--judge-accept needs --judge-regrade=FILE or --judge-baseline=FILE.")
    return mode


def _choice[V](config: pytest.Config, name: str, choices: Mapping[str, V]) -> V | None:
    given = options.value(config, name).lower()
    if given and given not in choices:
        raise JudgeError(f"--judge-{name}: {unknown('value', given, choices)}")
    return choices.get(given)


def _names(config: pytest.Config, name: str) -> list[str]:
    parts = (part.strip() for given in options.value(config, name) for part in given.split(","))
    return list(dict.fromkeys(filter(None, parts)))


def _models(config: pytest.Config) -> dict[str, ModelEntry]:
    specs = _names(config, "model")
    if not specs:
        raise JudgeError("name a judge with --judge-model. --judge-list shows the known ones.")
    catalog = load_catalog(locations.project_root(config))
    by_name: dict[str, tuple[str, ModelEntry]] = {}
    for spec in specs:
        entry = find_model(spec, catalog, locations.folder_of(config, "model"))
        other, same_name = by_name.setdefault(entry.name, (spec, entry))
        if same_name != entry:
            raise JudgeError(
                f"{other} and {spec} would both be called {entry.name}. Name them in models.toml."
            )
    return dict(by_name.values())


def _tasks(config: pytest.Config) -> tuple[str, ...]:
    names = [name.lower() for name in _names(config, "task")]
    known = builtin_task_files()
    for name in names:
        if name not in known and name != "all":
            raise JudgeError(
                f"{unknown('task', name, [*known, 'all'])} To run a task of your own, give its "
                "*.judge.yaml file as a path."
            )
    return tuple(known if "all" in names else names)


def _plan(config: pytest.Config, mode: str) -> Plan:
    limits = {
        "seed": (0, 2**63),
        "items": (1, MAX_ITEMS),
        "runs": (1, MAX_RUNS),
        "max-tokens": (2, 1_000_000),
    }
    if mode == "certify" and not options.typed(config, "items"):
        del limits["items"]  # the ini file's is the size of a measurement, and no budget
    numbers: dict[str, Any] = {}
    for name, (least, most) in limits.items():
        if given := options.value(config, name).strip():
            if not (given.isdecimal() and len(given) < 20 and least <= int(given) <= most):
                raise JudgeError(
                    f"--judge-{name} is {given}. Give a whole number from {least} to {most:,}."
                )
            numbers[name.replace("-", "_")] = int(given)
    return Plan(**numbers)


def _target(given: str) -> float:
    try:
        target = float(given[:-1]) / 100 if given.endswith("%") else float(given)
    except ValueError:
        target = 0
    if not 0.5 < target < 1:
        raise JudgeError(f"--judge-target is {given}. Give a share between 0.5 and 1, such as 0.9.")
    return target
