"""Users' own functions, named as `module:function`."""

import functools
import pkgutil
from collections.abc import Callable
from typing import Any

from pytest_judge.errors import JudgeError


@functools.cache
def load_function(name: str) -> Callable[..., Any]:
    try:
        function: Callable[..., Any] = pkgutil.resolve_name(name)
    except Exception as error:  # importing runs the user's code, which may raise anything
        raise JudgeError(
            f"cannot load {name}: {type(error).__name__}: {error}. Write it as module:function, "
            "with the module in the project's root or on the Python path."
        ) from error
    if not callable(function):
        raise JudgeError(f"{name} is not a function. Name one as module:function.")
    return function
