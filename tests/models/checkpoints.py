"""A tiny safetensors checkpoint with random weights, as a dict of files."""

import json
from pathlib import Path

import numpy as np

from pytest_judge.models.convert import SPLITTERS

TEMPLATE = "{% for message in messages %}<|turn|>{{ message.content }}<|end|>{% endfor %}"
CONFIG = {
    "model_type": "llama",
    "vocab_size": 8,
    "hidden_size": 32,
    "intermediate_size": 48,  # not a whole number of Q8_0 blocks
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 128,
    "rms_norm_eps": 0.125,
    "rope_theta": 5000,
    "tie_word_embeddings": True,
}
TOKENIZER = {
    "pre_tokenizer": {"type": "Sequence", "pretokenizers": SPLITTERS["smollm"]},
    "model": {"type": "BPE", "vocab": {"b": 1, "a": 0, "ab": 2, "Ċ": 3}, "merges": [["a", "b"]]},
    "added_tokens": [
        {"id": 4, "content": "<|turn|>", "special": False},
        {"id": 5, "content": "<|end|>", "special": True},
        {"id": 6, "content": "<think>", "special": False},
    ],
}
SHAPES = {
    "model.embed_tokens.weight": (8, 32),
    "model.layers.0.input_layernorm.weight": (32,),
    "model.layers.0.self_attn.q_proj.weight": (32, 32),
    "model.layers.0.self_attn.k_proj.weight": (16, 32),
    "model.layers.0.self_attn.v_proj.weight": (16, 32),
    "model.layers.0.self_attn.o_proj.weight": (32, 32),
    "model.layers.0.post_attention_layernorm.weight": (32,),
    "model.layers.0.mlp.gate_proj.weight": (48, 32),
    "model.layers.0.mlp.up_proj.weight": (48, 32),
    "model.layers.0.mlp.down_proj.weight": (32, 48),
    "model.norm.weight": (32,),
}


def make_weights(seed=0) -> dict[str, np.ndarray]:
    """Whole numbers, with 127 in every row: each format holds them exactly, Q8_0 included."""
    random = np.random.default_rng(seed)
    weights = {name: random.integers(-127, 128, shape) for name, shape in SHAPES.items()}
    for values in weights.values():
        values[..., 0] = 127
    return {name: values.astype(np.float32) for name, values in weights.items()}


def safetensors(weights, dtype="BF16") -> bytes:
    header, data = {}, b""
    for name, values in weights.items():
        upper_half = (values.view(np.uint32) >> 16).astype(np.uint16)
        raw = {"F32": values, "F16": values.astype(np.float16)}.get(dtype, upper_half).tobytes()
        offsets = [len(data), len(data) + len(raw)]
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": offsets}
        data += raw
    encoded = json.dumps(header).encode()
    return len(encoded).to_bytes(8, "little") + encoded + data


def checkpoint(changes=None) -> dict[str, bytes]:
    """`changes` replaces files with bytes or JSON values, or removes them with None."""
    files = {
        "config.json": CONFIG,
        "tokenizer.json": TOKENIZER,
        "tokenizer_config.json": {"eos_token": "<|end|>", "clean_up_tokenization_spaces": False},
        "chat_template.jinja": TEMPLATE.encode(),
        "model.safetensors": safetensors(make_weights()),
        **(changes or {}),
    }
    return {
        name: content if isinstance(content, bytes) else json.dumps(content).encode()
        for name, content in files.items()
        if content is not None
    }


def write_checkpoint(folder: Path, changes=None) -> Path:
    folder.mkdir(exist_ok=True)
    for name, content in checkpoint(changes).items():
        (folder / name).write_bytes(content)
    return folder
