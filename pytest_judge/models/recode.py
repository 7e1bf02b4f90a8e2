"""A GGUF file's weights in another precision. Equal inputs give equal bytes on every machine."""

import math
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Format
from numpy.typing import NDArray
from tqdm import tqdm

from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import Precision

_WEIGHTS_AT_ONCE = 1 << 18
# Of the tensors that a file has in 32 bits, llama.cpp can read only these in fewer.
_MATRICES = re.compile(
    r"(token_embd|output|.*\.(attn_(q|k|v|qkv|output)|ffn_(gate|up|down)(_exps)?))\.weight"
)


def recode(source: Path, target: Path, precision: Precision) -> None:
    """The header is copied with its few numbers changed, so no writer's version shapes it."""
    try:
        reader = gguf.GGUFReader(source, "c")  # changes stay in memory
        formats = [_format(tensor, Format[precision.upper()]) for tensor in reader.tensors]
        size = _amend_header(reader, formats, precision)
        if size > shutil.disk_usage(target.parent).free:
            raise OSError(f"{target.parent} has no room for {tqdm.format_sizeof(size, 'B')}")
        with target.open("wb") as file:
            file.write(reader.data[: reader.data_offset].data)
            tensors = tqdm(reader.tensors, "converting", unit=" tensors", mininterval=1)
            for tensor, stored in zip(tensors, formats, strict=True):
                file.writelines(part.data for part in _parts(tensor, stored))
                file.write(bytes(-file.tell() % int(reader.alignment)))
    except (ValueError, LookupError, NotImplementedError) as error:
        raise JudgeError(
            f"cannot convert {source} to {precision}: {error}. If the file is whole, remove "
            "'precision' from its entry."
        ) from error


def _format(tensor: gguf.ReaderTensor, wanted: Format) -> Format:
    block, _ = gguf.GGML_QUANT_SIZES[wanted]
    is_free = tensor.tensor_type not in (Format.F32, Format.I32) or _MATRICES.fullmatch(tensor.name)
    fits = len(tensor.shape) > 1 and tensor.shape[0] % block == 0
    return wanted if is_free and fits else tensor.tensor_type


def _amend_header(reader: gguf.GGUFReader, formats: list[Format], precision: Precision) -> int:
    """Give each tensor its new format and place, and return the size of the file."""
    if file_type := reader.get_field(gguf.Keys.General.FILE_TYPE):
        file_type.parts[-1][0] = gguf.LlamaFileType[f"MOSTLY_{precision.upper()}"]
    end = 0
    for tensor, stored in zip(reader.tensors, formats, strict=True):
        *_, kind, offset = tensor.field.parts
        kind[0], offset[0] = stored, end
        block, size = gguf.GGML_QUANT_SIZES[stored]
        end += gguf.GGUFWriter.ggml_pad(tensor.n_elements // block * size, int(reader.alignment))
    return int(reader.data_offset) + end


def _parts(tensor: gguf.ReaderTensor, stored: Format) -> Iterator[NDArray[np.uint8]]:
    rows = np.asarray(tensor.data).reshape(-1, tensor.data.shape[-1]).view(np.uint8)
    if stored == tensor.tensor_type:
        yield rows
        return
    step = math.ceil(_WEIGHTS_AT_ONCE / int(tensor.shape[0]))
    for start in range(0, len(rows), step):
        weights = gguf.dequantize(rows[start : start + step], tensor.tensor_type)
        yield gguf.quantize(weights, stored)
