"""Users' text files, in whatever encoding they were saved."""

from pathlib import Path

import charset_normalizer

from pytest_judge.errors import JudgeError


def read_bytes(path: Path, *, max_megabytes: int) -> bytes:
    limit = max_megabytes * 1_000_000
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise JudgeError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    if len(content) > limit:
        raise JudgeError(f"{path} is over the limit of {max_megabytes} MB. Split it.")
    return content


def read_text(path: Path, *, max_megabytes: int) -> str:
    match = charset_normalizer.from_bytes(read_bytes(path, max_megabytes=max_megabytes)).best()
    if match is None:
        raise JudgeError(f"{path} is not a text file. Save it as UTF-8.")
    return str(match)
