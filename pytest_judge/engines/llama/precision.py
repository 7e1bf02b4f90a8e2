"""Which file a language model runs from: the one it comes as, or a copy in another precision."""

import sys
from pathlib import Path

from pytest_judge.engines.llama.card import read_card
from pytest_judge.engines.llama.settings import CACHE_BYTES
from pytest_judge.engines.memory import memory_limit
from pytest_judge.errors import JudgeError
from pytest_judge.models.catalog import has_built_in_source
from pytest_judge.models.entries import HubEntry, PathEntry
from pytest_judge.models.fetch import fetch_gguf, fetch_recoded
lazy from pytest_judge.engines.llama.binding import cpu_features

# The rest is for Python, further workers' caches and other programs.
_SHARE_OF_MEMORY = 2 / 3


def model_file(entry: HubEntry | PathEntry) -> Path:
    source = fetch_gguf(entry)
    card = read_card(source)
    if entry.precision is None or entry.precision == card.precision:
        return source
    if entry.precision != "auto":
        return fetch_recoded(entry.name, source, card.sha256, entry.precision)
    if card.precision == "q8_0" and not _is_users_file(entry) and _suits_bf16(entry, source):
        try:
            return fetch_recoded(entry.name, source, card.sha256, "bf16")
        except JudgeError as error:  # a full or read-only cache only costs time
            print(f"{entry.name} runs in Q8_0, which is slower: {error}", file=sys.stderr)
    return source


def _is_users_file(entry: HubEntry | PathEntry) -> bool:
    if isinstance(entry, PathEntry):
        return not entry.path.is_dir()
    return entry.file is not None and not has_built_in_source(entry)


def _suits_bf16(entry: HubEntry | PathEntry, source: Path) -> bool:
    needed = 2 * source.stat().st_size + CACHE_BYTES
    if entry.n_gpu_layers or needed > _SHARE_OF_MEMORY * memory_limit():
        return False
    # Only LLAMAFILE's kernels use the BF16 instructions on whole batches. AMX has its own for Q8_0.
    features = cpu_features()
    return {"AVX512_BF16", "LLAMAFILE"} <= features and "AMX_INT8" not in features
