"""YAML files checked against a schema, with errors that name the line."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from pytest_judge.errors import JudgeError
from pytest_judge.support.decoding import read_text
from pytest_judge.support.schemas import first_problem

MAX_MEGABYTES = 5
MAX_DEPTH = 50
MAX_VALUES = 200_000  # with aliases expanded

# Every scalar stays a string until the schema converts it: NO is a word, and 18:00 a time.
_Loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_FALSE_SPACE = re.compile(r"[ -]*(?:\w+:)?\xa0")


def load_yaml[Model: BaseModel](path: Path, schema: type[Model]) -> Model:
    text = read_text(path, max_megabytes=MAX_MEGABYTES)
    try:
        _check_size(path, text)
        root = yaml.compose(text, _Loader)
    except yaml.YAMLError as error:
        raise JudgeError(_syntax_message(path, text, error)) from error
    if not isinstance(root, yaml.MappingNode):
        raise JudgeError(f"{path}, line 1: expected lines of the form 'key: value'.")
    try:
        return schema.model_validate(_plain(path, root), context={"folder": path.parent})
    except ValidationError as error:
        place, problem = first_problem(error, schema)
        raise JudgeError(f"{path}, line {_line(root, place)}: {problem}") from error


def _syntax_message(path: Path, text: str, error: yaml.YAMLError) -> str:
    if not (isinstance(error, yaml.MarkedYAMLError) and error.problem_mark):
        return f"{path}: {str(error).splitlines()[0]}. Remove that character."
    lines = text.splitlines()[: error.problem_mark.line + 1]
    # Pasting from a web page leaves these. They look right, and the parser trips on a later line.
    for number, line in enumerate(lines, 1):
        if _FALSE_SPACE.match(line):
            return f"{path}, line {number}: {line[:60]!r} has a no-break space. Type a plain one."
    return (
        f"{path}, line {error.problem_mark.line + 1}: {error.problem}, in {lines[-1][:60]!r}. "
        "Indent with spaces, and put quotes around text that holds ': ' or starts with a bracket."
    )


def _check_size(path: Path, text: str) -> None:
    """Measure the document from its events, before anything recurses or expands."""
    values = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = values - start
        if len(opened) > MAX_DEPTH or values > MAX_VALUES:
            line = event.start_mark.line if event.start_mark else 0
            raise JudgeError(
                f"{path}, line {line + 1}: over the limit of {MAX_DEPTH} levels "
                f"or {MAX_VALUES:,} values with aliases expanded. Put long lists in a data file."
            )


def _plain(path: Path, node: yaml.Node, depth: int = 0) -> Any:
    where = f"{path}, line {node.start_mark.line + 1}"
    if depth > MAX_DEPTH:
        raise JudgeError(f"{where}: aliases nest over {MAX_DEPTH} levels deep. Write them out.")
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [_plain(path, child, depth + 1) for child in node.value]
    mapping = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise JudgeError(f"{where}: put quotes around text that starts with a bracket.")
        if key.value in mapping:
            line = key.start_mark.line + 1
            raise JudgeError(f"{path}, line {line}: {key.value!r} is given twice. Keep one.")
        mapping[key.value] = _plain(path, value, depth + 1)
    return mapping


def _line(node: yaml.Node, place: Sequence[str | int]) -> int:
    """The line of the deepest part of `place` that the document has."""
    line: int = node.start_mark.line
    for step in place:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    node, line = value, key.start_mark.line
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line
    return line + 1
