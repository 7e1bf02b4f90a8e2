"""A safetensors folder, read and checked. What would convert wrongly is refused."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from gguf.utility import LocalTensor, SafetensorsLocal
from pydantic import BaseModel, NonNegativeInt, PositiveInt, ValidationError

from pytest_judge.errors import JudgeError
from pytest_judge.support.decoding import read_bytes
from pytest_judge.support.schemas import first_problem

MAX_JSON_MEGABYTES = 100
BYTES_PER_WEIGHT = {"F32": 4, "F16": 2, "BF16": 2}
ONLY_SMOLLM = (
    "Only models built like SmolLM2 or SmolLM3 are converted: for any other, name a GGUF file. "
    "A classifier needs a 'pass_label'."
)
_DAMAGED = "Fetch the model's files again."


class Rope(BaseModel):
    rope_type: Literal["default"] = "default"
    rope_theta: float


class Config(BaseModel):
    """config.json. A `Literal` marks a feature that the conversion does not carry over."""

    model_type: Literal["llama", "smollm3"]
    hidden_act: Literal["silu"] = "silu"
    rope_scaling: Literal[None] = None
    use_sliding_window: Literal[False] = False
    no_rope_layer_interval: Literal[4] = 4

    vocab_size: PositiveInt
    hidden_size: PositiveInt
    intermediate_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    num_key_value_heads: PositiveInt
    head_dim: PositiveInt | None = None
    max_position_embeddings: PositiveInt
    rms_norm_eps: float
    tie_word_embeddings: bool = False
    rope_theta: float = 10_000.0
    rope_parameters: Rope | None = None  # where transformers 5 keeps rope_theta

    @property
    def head_size(self) -> int:
        return self.head_dim or self.hidden_size // self.num_attention_heads


class AddedToken(BaseModel):
    id: NonNegativeInt
    content: str
    special: bool = False


class Pieces(BaseModel):
    type: Literal["BPE"]
    vocab: dict[str, NonNegativeInt]


class Tokenizer(BaseModel):
    """tokenizer.json."""

    normalizer: Literal[None] = None
    pre_tokenizer: dict[str, Any]
    model: Pieces
    added_tokens: list[AddedToken] = []


class TokenizerConfig(BaseModel):
    add_prefix_space: bool | None = None
    clean_up_tokenization_spaces: bool | None = None


def read_json[Model: BaseModel](path: Path, schema: type[Model]) -> Model:
    try:
        return schema.model_validate_json(read_bytes(path, max_megabytes=MAX_JSON_MEGABYTES))
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "literal_error":
            problem = f"{first['loc'][-1]} is {first['input']!r:.60}. {ONLY_SMOLLM}"
        else:
            fix = _DAMAGED if first["type"] == "json_invalid" else ONLY_SMOLLM
            problem = f"{first_problem(error, schema)[1].removesuffix(' Add it.')} {fix}"
        raise JudgeError(f"cannot convert {path}: {problem}") from error


def read_tensors(folder: Path, config: Config) -> dict[str, LocalTensor]:
    """Where each weight lies, in the order of the layers. No weight is loaded."""
    found: dict[str, LocalTensor] = {}
    for path in sorted(folder.glob("*.safetensors")):
        found |= _read_header(path)
    if not found:
        raise JudgeError(f"{folder} holds no .safetensors file. Name the folder that does.")
    tensors = {}
    for name, shape in _shapes(config, own_output="lm_head.weight" in found):
        if name not in found or found[name].shape != shape:
            raise JudgeError(
                f"cannot convert {folder}: config.json calls for {name} of shape {shape}, which "
                f"no .safetensors file holds. {_DAMAGED}"
            )
        tensors[name] = found.pop(name)
    if found:
        raise JudgeError(f"cannot convert {folder}: it has a tensor {min(found)}. {ONLY_SMOLLM}")
    return tensors


def _read_header(path: Path) -> dict[str, LocalTensor]:
    try:
        tensors = SafetensorsLocal(path).tensors
        for name, tensor in tensors.items():
            if tensor.dtype not in BYTES_PER_WEIGHT:
                raise JudgeError(f"cannot convert {path}: {name} is {tensor.dtype}. {ONLY_SMOLLM}")
            size = math.prod(tensor.shape) * BYTES_PER_WEIGHT[tensor.dtype]
            place = tensor.data_range
            if place.size != size or not 0 < place.offset <= path.stat().st_size - size:
                raise ValueError(f"{name} is incomplete")
    # The reader takes the header's JSON on trust, so a damaged one fails in many ways.
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise JudgeError(f"{path} is damaged or cut short ({error}). {_DAMAGED}") from error
    return tensors


def _shapes(config: Config, *, own_output: bool) -> Iterator[tuple[str, tuple[int, ...]]]:
    width, inner = config.hidden_size, config.intermediate_size
    queries = config.num_attention_heads * config.head_size
    keys = config.num_key_value_heads * config.head_size
    layer = {
        "input_layernorm": (width,),
        "self_attn.q_proj": (queries, width),
        "self_attn.k_proj": (keys, width),
        "self_attn.v_proj": (keys, width),
        "self_attn.o_proj": (width, queries),
        "post_attention_layernorm": (width,),
        "mlp.gate_proj": (inner, width),
        "mlp.up_proj": (inner, width),
        "mlp.down_proj": (width, inner),
    }
    yield "model.embed_tokens.weight", (config.vocab_size, width)
    for number in range(config.num_hidden_layers):
        for part, shape in layer.items():
            yield f"model.layers.{number}.{part}.weight", shape
    yield "model.norm.weight", (width,)
    if own_output or not config.tie_word_embeddings:
        yield "lm_head.weight", (config.vocab_size, width)
