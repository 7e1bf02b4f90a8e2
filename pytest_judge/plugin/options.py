"""The options, each on the command line and in the ini file."""

from typing import Any

import pytest

# Name: metavar (None for a flag) and help.
OPTIONS = {
    "model": ("M[,M]", "a name from models.toml, a .gguf path or module:function; repeatable"),
    "task": ("T[,T]", "built-in tasks, or all (default: judgment,framing)"),
    "items": ("N", "items a task; with --judge-certify, the budget of test items"),
    "runs": ("N", "shuffled runs (default: 3)"),
    "seed": ("N", "seed of the items and option orders (default: 0)"),
    "think": ("off|on|both", "ask with thinking (default: off)"),
    "max-tokens": ("N", "longest reply, thinking included (default: 4096)"),
    "data": ("FILE", "your own pairs, as CSV, TSV, JSON, JSON Lines, Parquet or xlsx"),
    "columns": (
        "reference=a,text=b,label=c",
        "the data's columns (a.b.0 is a nested field); also question=, id=, by= to break results "
        "down, and pass=X,fail=Y or cutoff=N to read the labels",
    ),
    "relation": (
        "same|supported",
        "a right text states the reference's facts (the default), or claims only what is in it",
    ),
    "target": ("SHARE", "the share right, both ways, at which a judge is trusted (default: 0.9)"),
    "report": ("DIR", "the report folder (default: reports/latest)"),
    "gate": ("GATE", "fail unless, for example, 'caught>=0.9,accepted>=0.8'; repeatable"),
    "baseline": ("FILE", "fail when a judge is worse than in this earlier results.jsonl"),
    "certify": (
        "PROMISE",
        "certify a checker, and write checker.json: 0.9, or 'let_through<=0.1,accepted>=0.6'",
    ),
    "checker": ("FILE", "the checker that the judge_checker fixture loads"),
    "fresh": (None, "ask again, and replace the stored replies"),
    "regrade": ("FILE", "grade a results.jsonl again; each changed grade fails"),
    "accept": (None, "update the file of --judge-regrade or --judge-baseline"),
    "audit": (None, "check the tasks for shortcuts, with no model"),
    "list": (None, "list the models and the tasks"),
}
_REPEATABLE = ("model", "task", "gate")
# Each starts a job by itself, and the first that is set wins.
MODES = ("regrade", "audit", "certify", "model")


def declare(parser: pytest.Parser) -> None:
    group = parser.getgroup("judge", "measuring and certifying judges")
    for name, (metavar, description) in OPTIONS.items():
        flag = f"--judge-{name}"
        if metavar is None:
            group.addoption(flag, action="store_true", help=description)
            parser.addini(_key(name), description, type="bool")
        elif name in _REPEATABLE:
            group.addoption(flag, action="append", metavar=metavar, help=description)
            parser.addini(_key(name), description, type="linelist")
        else:
            group.addoption(flag, metavar=metavar, help=description)
            parser.addini(_key(name), description, type=str | int | float, default="")


def typed(config: pytest.Config, name: str) -> Any:
    """The value on the command line, `addopts` included."""
    return config.getoption(_key(name))


def value(config: pytest.Config, name: str) -> Any:
    """A flag's bool, a repeatable option's list of texts, or any other's text."""
    try:
        given = typed(config, name) or config.getini(_key(name))
    except (TypeError, ValueError) as error:
        raise pytest.UsageError(f"{_key(name)}: {error}. Correct it in the ini file.") from error
    if name in _REPEATABLE:
        return [str(each) for each in given]
    if isinstance(given, list):
        raise pytest.UsageError(f"{config.inipath}: {_key(name)} takes one value, not a list.")
    return str(given) if OPTIONS[name][0] else given


def asks_for_work(config: pytest.Config) -> bool:
    # The other two also serve the judge_checker fixture, in ordinary runs.
    others = OPTIONS.keys() - {"report", "checker"}
    return any(value(config, mode) for mode in MODES) or any(
        typed(config, name) not in (None, False) for name in others
    )


def _key(name: str) -> str:
    return f"judge_{name.replace('-', '_')}"
