"""The rows of a Parquet file, read a few at a time."""

from collections.abc import Iterator
from pathlib import Path

lazy import pyarrow as pa  # type: ignore[import-untyped]
lazy from pyarrow.parquet import ParquetFile  # type: ignore[import-untyped]

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs.rows import FileRow, check_unpacked, shown
from pytest_judge.support.decoding import reading

_BATCH = 128  # rows


def parquet_rows(path: Path, is_limited: bool) -> Iterator[FileRow]:
    number = size = 0
    with reading(path) as content:
        try:
            for batch in ParquetFile(content, pre_buffer=False).iter_batches(_BATCH):
                size += batch.nbytes
                if is_limited:
                    check_unpacked(path, size)
                records = batch.to_struct_array()
                for fields in records.cast(_with_times_as_text(records.type)).to_pylist():
                    number += 1
                    yield FileRow(number, fields)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise JudgeError(
                f"{path} is not a readable Parquet file ({shown(error, 100)}). Export it again."
            ) from error


def _with_times_as_text(kind: pa.DataType) -> pa.DataType:
    """pandas saves nanoseconds, which Python's own times cannot hold."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_with_times_as_text(field.type)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_with_times_as_text(kind.value_type))
    return pa.string() if pa.types.is_temporal(kind) else kind
