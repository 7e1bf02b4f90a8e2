"""Users' own functions, named as `module:function`."""

import functools
import inspect
import pkgutil
from annotationlib import Format
from collections.abc import Callable
from typing import Any

from pytest_judge.errors import JudgeError


@functools.cache
def load_function(name: str) -> Callable[..., Any]:
    if ":" not in name:
        raise JudgeError(f"cannot load {name}. Write it as module:function.")
    try:
        function: Callable[..., Any] = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:  # importing runs the user's code
        raise JudgeError(
            f"cannot load {name}: {type(error).__name__}: {error}. Write it as module:function, "
            "with the module in the project's root or on the Python path."
        ) from error
    if not callable(function):
        raise JudgeError(f"{name} is not a function. Name one as module:function.")
    return function


def parameter_names(function: Callable[..., Any]) -> tuple[str, ...]:
    """Its annotations stay unread, since they may name what only a type checker imports."""
    try:
        return tuple(inspect.signature(function, annotation_format=Format.STRING).parameters)
    except ValueError:  # a compiled function need not say
        return ()
