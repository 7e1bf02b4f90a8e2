"""Users' text files, in whatever encoding they were saved."""

from pathlib import Path

import chardet

from pytest_judge.errors import JudgeError

# One legacy code page only: a short file holds too little to tell several apart.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def read_bytes(path: Path, *, max_megabytes: int) -> bytes:
    limit = max_megabytes * 1_000_000
    content = bytearray()
    try:
        with path.open("rb") as file:
            # In pieces, since one read sets aside all the memory that it is asked for.
            while len(content) <= limit and (piece := file.read(2**20)):
                content += piece
    except OSError as error:
        raise JudgeError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    if len(content) > limit:
        raise JudgeError(f"{path} is over the limit of {max_megabytes} MB. Split it.")
    return bytes(content)


def read_text(path: Path, *, max_megabytes: int) -> str:
    return decode(path, read_bytes(path, max_megabytes=max_megabytes))


def decode(path: Path, content: bytes) -> str:
    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)
    try:
        return content.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise JudgeError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
        ) from error
