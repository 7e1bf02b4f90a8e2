"""Safetensors to a Q8_0 GGUF, with the tensors that llama.cpp's own converter gives."""

import math
from contextlib import closing
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Format
from gguf.utility import LocalTensor
from numpy.typing import NDArray
from tqdm import tqdm

from pytest_judge.errors import JudgeError
from pytest_judge.models.checkpoint import (
    BYTES_PER_WEIGHT,
    ONLY_SMOLLM,
    Config,
    Tokenizer,
    TokenizerConfig,
    read_json,
    read_tensors,
)

_WEIGHTS_AT_ONCE = 1 << 20
_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}

# llama.cpp cannot read splitting rules from a file: it has them built in, under these names.
_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
SPLITTERS: dict[str, list[dict[str, Any]]] = {
    "smollm": [{"type": "Digits", "individual_digits": True}, {**_BYTES, "use_regex": True}],
    "smaug-bpe": [
        {"type": "Split", "pattern": {"Regex": _WORDS}, "behavior": "Isolated", "invert": False},
        {**_BYTES, "use_regex": False},
    ],
}


def convert(folder: Path, target: Path) -> None:
    """Write `target`, holding one tensor in memory at a time. Equal inputs give equal bytes."""
    config = read_json(folder / "config.json", Config)
    tensors = read_tensors(folder, config)
    names = gguf.get_tensor_name_map(_ARCHITECTURES[config.model_type], config.num_hidden_layers)
    with closing(gguf.GGUFWriter(target, config.model_type)) as writer:
        _add_dimensions(writer, config)
        _add_vocabulary(writer, folder, config)
        for name, tensor in tensors.items():
            stored = _format(tensor)
            size = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, stored))
            renamed = names[name.removesuffix(".weight")] + ".weight"
            writer.add_tensor_info(renamed, tensor.shape, np.dtype(np.float32), size, stored)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, tensor in tqdm(tensors.items(), "converting", unit=" tensors", mininterval=1):
            rows = _quantised(name, tensor)
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                rows = _interleaved(rows, config.head_size)
            writer.write_tensor_data(rows)


def _add_dimensions(writer: gguf.GGUFWriter, config: Config) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_rope_freq_base((config.rope_parameters or config).rope_theta)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    if config.head_dim or config.model_type == "llama":
        writer.add_key_length(config.head_size)
        writer.add_value_length(config.head_size)
    writer.add_vocab_size(config.vocab_size)
    writer.add_rope_dimension_count(config.head_size)


def _add_vocabulary(writer: gguf.GGUFWriter, folder: Path, config: Config) -> None:
    path = folder / "tokenizer.json"
    tokenizer = read_json(path, Tokenizer)
    settings = read_json(folder / "tokenizer_config.json", TokenizerConfig)
    rules = tokenizer.pre_tokenizer.get("pretokenizers")
    splitter = next((name for name, known in SPLITTERS.items() if known == rules), None)
    if splitter is None:
        raise JudgeError(f"cannot convert {path}: its pre_tokenizer is unknown. {ONLY_SMOLLM}")
    tokens = _tokens(tokenizer, config.vocab_size)
    if len(tokens) > config.vocab_size:
        raise JudgeError(f"{path} has more tokens than the weights. Use the model's own tokenizer.")
    try:
        special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=config.vocab_size)
    except (OSError, ValueError) as error:
        raise JudgeError(f"{folder} has a damaged tokenizer ({error}). Fetch it again.") from error
    if not special.chat_template:
        raise JudgeError(f"{folder} has no chat template. Use the model's instruct version.")
    if splitter == "smollm":
        special.add_special_token.setdefault("bos", False)

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list([text for text, _ in tokens.values()])
    writer.add_token_types([kind for _, kind in tokens.values()])
    if settings.add_prefix_space is not None:
        writer.add_add_space_prefix(settings.add_prefix_space)
    if settings.clean_up_tokenization_spaces is not None:
        writer.add_bool("tokenizer.ggml.clean_spaces", settings.clean_up_tokenization_spaces)
    special.add_to_gguf(writer, quiet=True)


def _tokens(tokenizer: Tokenizer, size: int) -> dict[int, tuple[str, gguf.TokenType]]:
    """Each token's text and kind, in the order of their ids."""
    kinds = gguf.TokenType
    tokens = {number: (f"[PAD{number}]", kinds.UNUSED) for number in range(size)}
    tokens |= {number: (text, kinds.NORMAL) for text, number in tokenizer.model.vocab.items()}
    for added in tokenizer.added_tokens:
        control = added.special or (added.content.startswith("<|") and added.content.endswith("|>"))
        tokens[added.id] = (added.content, kinds.CONTROL if control else kinds.USER_DEFINED)
    return tokens


def _format(tensor: LocalTensor) -> Format:
    if len(tensor.shape) == 1:
        return Format.F32
    block, _ = gguf.GGML_QUANT_SIZES[Format.Q8_0]
    return Format.F16 if tensor.shape[-1] % block else Format.Q8_0


def _quantised(name: str, tensor: LocalTensor) -> NDArray[np.uint8]:
    """The tensor's rows as they are stored. Only a few are ever held as floats."""
    stored, width = _format(tensor), tensor.shape[-1]
    shape = gguf.quant_shape_to_byte_shape((math.prod(tensor.shape[:-1]), width), stored)
    rows = np.empty(shape, np.uint8)
    path = tensor.data_range.filename
    with path.open("rb") as file:
        file.seek(tensor.data_range.offset)
        step = math.ceil(_WEIGHTS_AT_ONCE / width)
        for start in range(0, len(rows), step):
            part = rows[start : start + step]
            raw = file.read(len(part) * width * BYTES_PER_WEIGHT[tensor.dtype])
            source = np.frombuffer(raw, np.uint8).reshape(len(part), -1)
            weights = gguf.dequantize(source, Format[tensor.dtype])
            if not np.isfinite(weights).all():
                raise JudgeError(f"{path} is damaged: {name} is not all numbers. Fetch it again.")
            part[:] = gguf.quantize(weights, stored).view(np.uint8)
    return rows


def _interleaved(rows: NDArray[np.uint8], head_size: int) -> NDArray[np.uint8]:
    """transformers rotates a head's first half with its second; llama.cpp rotates neighbours."""
    halves = rows.reshape(-1, 2, head_size // 2, rows.shape[-1])
    return halves.swapaxes(1, 2).reshape(rows.shape)
