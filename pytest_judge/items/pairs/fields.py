"""A row's fields by name, however deep they lie, and even in a structure saved as a string."""

import ast
import enum
import functools
import json
import re
import warnings
from collections.abc import Iterator, Mapping

_MAX_DEPTH = 12
_INDEX = re.compile(r"-?[0-9]{1,9}")
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
_STRINGS = re.compile(rf"\[\s*+(?:(?:{_STRING.pattern})[\s,]*+)++\]", re.DOTALL)

# Numbers stay as they were written.
JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


class Unusable(enum.Enum):
    """What stands in for a field that has no one value."""

    MISSING = enum.auto()
    REPEATED = enum.auto()  # two columns have its name


@functools.lru_cache(maxsize=4096)
def loose(name: str) -> str:
    """A name without its case and spacing."""
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def pick(value: object, name: str) -> object:
    """The field `a.b.0.c`. A name where a list's index would be takes it from every element."""
    value = unpacked(value)
    if isinstance(value, Mapping):
        return _member(value, name)
    if not isinstance(value, list):
        return Unusable.MISSING
    index, _, rest = name.partition(".")
    if not _INDEX.fullmatch(index):
        found = [pick(each, name) for each in value if isinstance(each, Mapping)]
        return [each for each in found if each is not Unusable.MISSING] or Unusable.MISSING
    if not -len(value) <= int(index) < len(value):
        return Unusable.MISSING
    return pick(value[int(index)], rest) if rest else value[int(index)]


def _member(fields: Mapping[object, object], name: str) -> object:
    if name in fields:
        return fields[name]
    key, rest = name, ""
    # The longest key first, as a flattened export has dots in its keys.
    while key:
        wanted = loose(key)
        found = [value for each, value in fields.items() if loose(str(each)) == wanted]
        if len(found) > 1 and key not in fields:
            return Unusable.REPEATED
        if found:
            return pick(fields.get(key, found[0]), rest) if rest else found[0]
        key = key.rpartition(".")[0]
        rest = name[len(key) + 1 :]
    return Unusable.MISSING


def leaves(value: object, name: str = "", depth: int = 0) -> Iterator[tuple[str, object]]:
    """Every plain value of a row, under the name that picks it. A list shows its first."""
    value = unpacked(value)
    if depth > _MAX_DEPTH or not isinstance(value, Mapping | list):
        yield name, value
    else:
        for key, each in value.items() if isinstance(value, Mapping) else enumerate(value[:1]):
            yield from leaves(each, f"{name}.{key}" if depth else str(key), depth + 1)


def unpacked(value: object) -> object:
    """The list or object that a string spells, as JSON or as Python prints it. Else the value."""
    if not isinstance(value, str) or (text := value.strip())[:1] + text[-1:] not in ("[]", "{}"):
        return value
    try:
        return JSON.decode(text)
    except ValueError, RecursionError:
        pass
    if _STRINGS.fullmatch(text):  # numpy prints no commas, and Python would join such strings
        text = f"[{','.join(_STRING.findall(text))}]"
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = ast.literal_eval(text)
    except ValueError, TypeError, SyntaxError, RecursionError, MemoryError:
        return value
    return parsed if isinstance(parsed, list | dict) else value
