"""The only module that calls llama.cpp: a model, and a context that holds many sequences."""

import ctypes
import re
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import llama_cpp as llama

from pytest_judge.engines.cores import short_spin
from pytest_judge.errors import JudgeError

Logits = NDArray[np.float32]

_ERROR_LEVEL = 4
_NO_ROOM = 1

# The first message of each level. A Python function here would swallow Ctrl-C, so the callback is
# a built-in method, and it leaves out the last argument.
_log: dict[int, bytes] = {}
_keep_first = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_char_p)(_log.setdefault)
with short_spin():
    llama.llama_log_set(ctypes.cast(_keep_first, llama.llama_log_callback), ctypes.c_void_p())
    llama.llama_backend_init()


def cpu_features() -> set[str]:
    """The instructions and kernels that this build of llama.cpp uses."""
    return set(re.findall(r"(\w+) = 1\b", llama.llama_print_system_info().decode()))


def _complaint() -> str:
    message = _log.pop(_ERROR_LEVEL, b"no reason given").decode(errors="replace")
    return message.split(": ", 1)[-1].strip().rstrip(".")


class Model:
    """A GGUF file's weights and vocabulary."""

    def __init__(
        self, path: Path, *, weights: bool = True, gpu_layers: int = 0, only_gpu: int | None = None
    ) -> None:
        params = llama.llama_model_default_params()
        params.vocab_only = not weights
        params.n_gpu_layers = gpu_layers
        if only_gpu is not None and gpu_layers and llama.llama_supports_gpu_offload():
            # llama.cpp reads `main_gpu` only in this mode, which fails where there is no GPU.
            params.split_mode = llama.LLAMA_SPLIT_MODE_NONE
            params.main_gpu = only_gpu
        _log.clear()
        handle = llama.llama_model_load_from_file(bytes(path), params)
        if not handle:
            raise JudgeError(
                f"cannot load {path}: {_complaint()}. If the file is cut short or damaged, "
                "delete it and fetch it again."
            )
        self.handle = handle
        self.close = weakref.finalize(self, llama.llama_model_free, handle)
        vocabulary = llama.llama_model_get_vocab(handle)
        assert vocabulary is not None
        self._vocabulary = vocabulary
        self._pieces: dict[int, bytes] = {}
        self.vocabulary_size = llama.llama_vocab_n_tokens(vocabulary)
        self.bos = llama.llama_vocab_bos(vocabulary)
        self.eos = llama.llama_vocab_eos(vocabulary)
        self.wants_bos = llama.llama_vocab_get_add_bos(vocabulary)

    def metadata(self, key: str) -> str:
        """A metadata value, or "" if there is none. `{arch}` stands for the architecture."""
        if "{arch}" in key:
            key = key.format(arch=self.metadata("general.architecture"))
        size = llama.llama_model_meta_val_str(self.handle, key.encode(), b"", 0) + 1
        buffer = ctypes.create_string_buffer(max(size, 1))
        llama.llama_model_meta_val_str(self.handle, key.encode(), buffer, size)
        return buffer.value.decode(errors="replace")

    @property
    def parameters(self) -> int:
        return int(llama.llama_model_n_params(self.handle))

    @property
    def precision(self) -> str:
        """Of most weights, as the file states it: "q8_0" or "q4_k", say."""
        stated = self.metadata("general.file_type")
        name = llama.llama_ftype_name(int(stated)) if stated.isdecimal() else None
        found = re.search(rb"\w*\d\w*", name or b"")
        return found[0].decode().lower() if found else "unknown"

    @property
    def has_state(self) -> bool:
        """Whether each sequence holds a recurrent state of its own."""
        handle = self.handle
        return bool(llama.llama_model_is_hybrid(handle) or llama.llama_model_is_recurrent(handle))

    @property
    def bytes_per_cell(self) -> int:
        """What one token takes in the cache: an upper estimate for hybrids."""
        heads = max(llama.llama_model_n_head(self.handle), 1)
        width = self.metadata("{arch}.attention.key_length")
        head_size = int(width) if width else llama.llama_model_n_embd(self.handle) // heads
        cached_heads = llama.llama_model_n_head_kv(self.handle) or heads
        return max(int(4 * llama.llama_model_n_layer(self.handle) * cached_heads * head_size), 1)

    def special_tokens(self) -> list[str]:
        special = (
            llama.LLAMA_TOKEN_ATTR_CONTROL
            | llama.LLAMA_TOKEN_ATTR_USER_DEFINED
            | llama.LLAMA_TOKEN_ATTR_UNKNOWN
        )
        return [
            self.spelling(token)
            for token in range(self.vocabulary_size)
            if llama.llama_vocab_get_attr(self._vocabulary, token) & special
        ]

    def spelling(self, token: int) -> str:
        if token < 0:
            return ""
        return str(llama.llama_vocab_get_text(self._vocabulary, token), errors="replace")

    def tokenise(self, text: str) -> list[int]:
        encoded = text.encode(errors="replace")
        room = len(encoded) + 8
        buffer = (llama.llama_token * room)()
        count = llama.llama_tokenize(
            self._vocabulary, encoded, len(encoded), buffer, room, False, True
        )
        return buffer[:count]

    def piece(self, token: int) -> bytes:
        if token not in self._pieces:
            buffer = ctypes.create_string_buffer(1024)
            size = llama.llama_token_to_piece(self._vocabulary, token, buffer, len(buffer), 0, True)
            self._pieces[token] = buffer.raw[:size]
        return self._pieces[token]

    def ends_reply(self, token: int) -> bool:
        return bool(llama.llama_vocab_is_eog(self._vocabulary, token))


@dataclass(frozen=True)
class Shape:
    """The sizes of a context."""

    cells: int  # tokens in the cache, shared by all sequences
    sequences: int  # held in the cache
    parallel: int  # decoded in one batch
    batch: int  # tokens in one batch
    threads: int
    flash_attention: bool = True


class Chunk(NamedTuple):
    """One sequence's part of a batch."""

    sequence: int
    position: int
    tokens: Sequence[int]
    outputs: int  # how many of its last tokens need logits


def _free_context(handle: llama.llama_context_p, batch: llama.llama_batch, _model: Model) -> None:
    """Takes the model only to keep it alive for longer than its context."""
    llama.llama_batch_free(batch)
    llama.llama_free(handle)


class Context:
    """The cache. Every architecture lets a sequence be forked or dropped whole."""

    def __init__(self, model: Model, shape: Shape) -> None:
        params = llama.llama_context_default_params()
        params.n_ctx = shape.cells
        params.n_batch = params.n_ubatch = shape.batch
        params.n_seq_max = params.n_outputs_max = shape.sequences
        params.n_threads = params.n_threads_batch = shape.threads
        params.flash_attn_type = int(shape.flash_attention)
        params.kv_unified = params.swa_full = True
        _log.clear()
        handle = llama.llama_init_from_model(model.handle, params)
        if not handle:
            raise JudgeError(
                f"llama.cpp cannot make a cache of {shape.cells} tokens: {_complaint()}. "
                "Free some memory, or set a smaller context in models.toml."
            )
        self._handle = handle
        memory = llama.llama_get_memory(handle)
        assert memory is not None
        self._memory = memory
        self._batch = llama.llama_batch_init(shape.batch, 0, 1)
        self._row = ctypes.c_float * model.vocabulary_size
        self.close = weakref.finalize(self, _free_context, handle, self._batch, model)

    def fork(self, source: int, target: int) -> None:
        llama.llama_memory_seq_cp(self._memory, source, target, -1, -1)

    def drop(self, sequence: int) -> None:
        llama.llama_memory_seq_rm(self._memory, sequence, -1, -1)

    def shorten(self, sequence: int, length: int) -> None:
        """Only for a model without recurrent state, which cannot be wound back."""
        llama.llama_memory_seq_rm(self._memory, sequence, length, -1)

    def clear(self) -> None:
        if self.close.alive:
            llama.llama_memory_clear(self._memory, False)

    def decode(self, chunks: Sequence[Chunk]) -> list[list[Logits]] | None:
        """Each chunk's logits, as views that last until the next call. None if there is no room."""
        batch = self._batch
        index = 0
        rows = []
        for chunk in chunks:
            end = index + len(chunk.tokens)
            rows.append(range(end - chunk.outputs, end))
            for position, token in enumerate(chunk.tokens, chunk.position):
                batch.token[index] = token
                batch.pos[index] = position
                batch.n_seq_id[index] = 1
                batch.seq_id[index][0] = chunk.sequence
                batch.logits[index] = index in rows[-1]
                index += 1
        batch.n_tokens = index

        _log.clear()
        status = llama.llama_decode(self._handle, batch)
        if status == _NO_ROOM:
            return None
        if status:
            raise JudgeError(f"llama.cpp failed to decode (status {status}): {_complaint()}.")
        return [[self._logits(row) for row in own] for own in rows]

    def _logits(self, row: int) -> Logits:
        pointer = llama.llama_get_logits_ith(self._handle, row)
        return np.frombuffer(ctypes.cast(pointer, ctypes.POINTER(self._row)).contents, np.float32)
