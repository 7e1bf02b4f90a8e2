"""The `pytest-judge` program of an export, which has only the libraries of its own checker."""

from pytest_judge import commands


def main() -> int | str:
    try:
        return commands.main()
    except ModuleNotFoundError as error:
        return (
            f"pytest-judge: {error.name} is missing. An export only serves its own checker, with "
            "its requirements.txt installed. For anything else, install the whole of pytest-judge."
        )
