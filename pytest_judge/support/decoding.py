"""Users' text files, in whatever encoding they were saved."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import chardet

from pytest_judge.errors import JudgeError

_SAMPLE_BYTES = 200_000
# What spreadsheets and editors save. With rarer ones, a lone ° is taken for another script.
_ENCODINGS = (
    *("utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp1257", "cp874", "cp932", "cp949", "gb18030", "big5", "euc-jp", "koi8-r", "mac-roman"),
)
# A few accents in English text fit several code pages about as well.
_ODDS: dict[str | None, float] = {"Windows-1252": 1.25}


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise JudgeError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise _not_text(path) from error


def read_bytes(path: Path, *, max_megabytes: int) -> bytes:
    limit = max_megabytes * 1_000_000
    content = bytearray()
    with reading(path) as file:
        # In pieces, since one read sets aside all the memory that it is asked for.
        while len(content) <= limit and (piece := file.read(2**20)):
            content += piece
    if len(content) > limit:
        raise JudgeError(f"{path} is over the limit of {max_megabytes} MB. Split it.")
    return bytes(content)


def read_text(path: Path, *, max_megabytes: int) -> str:
    """A file in Unicode or Windows-1252. Any other code page is a guess that nobody would see."""
    content = read_bytes(path, max_megabytes=max_megabytes)
    encoding = find_encoding(path, io.BytesIO(content))
    try:
        text = content.decode(encoding)
        if is_unicode(encoding) or text == content.decode("cp1252"):
            return text
    except UnicodeError as error:
        raise _not_text(path) from error
    raise _not_text(path)


def is_unicode(encoding: str) -> bool:
    return encoding.lower().startswith("utf")


def find_encoding(path: Path, file: BinaryIO) -> str:
    """The one encoding of the whole file, which is read in pieces."""
    start = file.read(_SAMPLE_BYTES)
    if b"\0" in start:
        wide = chardet.detect(start)["encoding"] or ""
        if wide.lower().startswith(("utf-16", "utf-32")):
            return wide
    file.seek(0)
    utf8_line = other_line = 0
    others = bytearray()
    for number, line in enumerate(file, 1):
        if not line.isascii():
            valid = line.decode(errors="ignore")
            invalid = len(line) - len(valid.encode())
            if len(valid) - len(valid.encode("ascii", errors="ignore")) > invalid:
                utf8_line = utf8_line or number
            if invalid and len(others) < _SAMPLE_BYTES:
                other_line = other_line or number
                others += line
    if not others:
        return "utf-8-sig"
    guesses = chardet.detect_all(others, ignore_threshold=True, include_encodings=_ENCODINGS)
    encoding = max(
        guesses, key=lambda guess: guess["confidence"] * _ODDS.get(guess["encoding"], 1)
    )["encoding"]
    if encoding is None or b"\0" in others:
        raise _not_text(path)
    if utf8_line or is_unicode(encoding):
        raise JudgeError(
            f"{path}, line {other_line}: some characters are not UTF-8, though others in the file "
            "are. Type them again, and save all of the file as UTF-8."
        )
    return encoding


def _not_text(path: Path) -> JudgeError:
    return JudgeError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
