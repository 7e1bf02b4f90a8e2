import re

import gguf
import llama_cpp
import numpy as np
import pytest
from checkpoints import CONFIG, TEMPLATE, TOKENIZER, make_weights, safetensors, write_checkpoint

from pytest_judge.errors import JudgeError
from pytest_judge.models.convert import SPLITTERS, convert

WEIGHTS = make_weights()
WHOLE = safetensors(WEIGHTS)


@pytest.fixture
def converted(tmp_path_factory):
    def run(changes=None):
        folder = write_checkpoint(tmp_path_factory.mktemp("checkpoint"), changes)
        convert(folder, folder / "out.gguf")
        return folder / "out.gguf"

    return run


def metadata(path):
    fields = gguf.GGUFReader(path).fields
    return {key: field.contents() for key, field in fields.items() if not key.startswith("GGUF")}


def test_every_weight_arrives_in_its_place(converted):
    tensors = gguf.GGUFReader(converted()).tensors
    found = {
        each.name: (each.tensor_type.name, gguf.dequantize(each.data, each.tensor_type).tolist())
        for each in tensors
    }

    def weight(part, rotated_heads=0):
        values = WEIGHTS[f"model.{part}.weight"]
        order = [
            8 * head + row for head in range(rotated_heads) for row in (0, 4, 1, 5, 2, 6, 3, 7)
        ]
        return (values[order] if order else values).tolist()

    assert found == {
        "token_embd.weight": ("Q8_0", weight("embed_tokens")),
        "blk.0.attn_norm.weight": ("F32", weight("layers.0.input_layernorm")),
        "blk.0.attn_q.weight": ("Q8_0", weight("layers.0.self_attn.q_proj", rotated_heads=4)),
        "blk.0.attn_k.weight": ("Q8_0", weight("layers.0.self_attn.k_proj", rotated_heads=2)),
        "blk.0.attn_v.weight": ("Q8_0", weight("layers.0.self_attn.v_proj")),
        "blk.0.attn_output.weight": ("Q8_0", weight("layers.0.self_attn.o_proj")),
        "blk.0.ffn_norm.weight": ("F32", weight("layers.0.post_attention_layernorm")),
        "blk.0.ffn_gate.weight": ("Q8_0", weight("layers.0.mlp.gate_proj")),
        "blk.0.ffn_up.weight": ("Q8_0", weight("layers.0.mlp.up_proj")),
        "blk.0.ffn_down.weight": ("F16", weight("layers.0.mlp.down_proj")),
        "output_norm.weight": ("F32", weight("norm")),
    }


def test_metadata(converted):
    assert metadata(converted()) == {
        "general.architecture": "llama",
        "general.file_type": 7,
        "general.quantization_version": 2,
        "llama.block_count": 1,
        "llama.context_length": 128,
        "llama.embedding_length": 32,
        "llama.feed_forward_length": 48,
        "llama.attention.head_count": 4,
        "llama.attention.head_count_kv": 2,
        "llama.attention.key_length": 8,
        "llama.attention.value_length": 8,
        "llama.attention.layer_norm_rms_epsilon": 0.125,
        "llama.rope.freq_base": 5000,
        "llama.rope.dimension_count": 8,
        "llama.vocab_size": 8,
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.tokens": ["a", "b", "ab", "Ċ", "<|turn|>", "<|end|>", "<think>", "[PAD7]"],
        "tokenizer.ggml.token_type": [1, 1, 1, 1, 3, 3, 4, 5],
        "tokenizer.ggml.merges": ["a b"],
        "tokenizer.ggml.eos_token_id": 5,
        "tokenizer.ggml.add_bos_token": False,
        "tokenizer.ggml.clean_spaces": False,
        "tokenizer.chat_template": TEMPLATE,
    }


def test_smollm3_as_transformers_5_saves_it(converted):
    config = {**CONFIG, "model_type": "smollm3", "rope_parameters": {"rope_theta": 70_000}}
    del config["rope_theta"]
    tokenizer = {**TOKENIZER, "pre_tokenizer": {"pretokenizers": SPLITTERS["smaug-bpe"]}}
    found = metadata(converted({"config.json": config, "tokenizer.json": tokenizer}))
    assert (found["smollm3.rope.freq_base"], found["tokenizer.ggml.pre"]) == (70_000, "smaug-bpe")


def test_an_output_layer_of_its_own_is_kept(converted):
    head = make_weights(seed=1)["model.embed_tokens.weight"]
    path = converted({"model.safetensors": safetensors({**WEIGHTS, "lm_head.weight": head})})
    last = gguf.GGUFReader(path).tensors[-1]
    assert last.name == "output.weight"
    assert gguf.dequantize(last.data, last.tensor_type).tolist() == head.tolist()


def test_llama_cpp_loads_the_result(converted):
    model = llama_cpp.Llama(str(converted()), n_ctx=32, verbose=False)
    assert model.tokenize(b"<|turn|>aba<|end|>", special=True) == [4, 2, 0, 5]


def test_bytes_depend_on_the_weights_alone(converted, monkeypatch):
    first = converted().read_bytes()
    monkeypatch.setattr("pytest_judge.models.convert._WEIGHTS_AT_ONCE", 90)
    pairs = list(WEIGHTS.items())
    shards = {
        "model.safetensors": None,
        "model-1.safetensors": safetensors(dict(pairs[5:]), "F32"),
        "model-2.safetensors": safetensors(dict(pairs[:5]), "F16"),
    }
    assert converted(shards).read_bytes() == first


def weights_with(name, values):
    return safetensors({**WEIGHTS, name: np.asarray(values, np.float32)})


@pytest.mark.parametrize(
    ("file", "content", "complaint"),
    [
        ("config.json", {"model_type": "qwen3"}, "model_type is 'qwen3'. Only models built like"),
        ("config.json", {**CONFIG, "rope_scaling": {"factor": 8}}, "rope_scaling is {'factor': 8}"),
        ("config.json", {**CONFIG, "num_hidden_layers": 10**9}, "calls for model.layers.1."),
        ("config.json", {**CONFIG, "hidden_size": 64}, "of shape (8, 64)"),
        ("config.json", {**CONFIG, "tie_word_embeddings": False}, "calls for lm_head.weight"),
        ("config.json", b'{"model_type":', "Invalid JSON"),
        ("config.json", None, "config.json: No such file"),
        ("model.safetensors", None, "holds no .safetensors file"),
        ("model.safetensors", b"", "damaged or cut short"),
        ("model.safetensors", WHOLE[:100], "damaged or cut short"),
        ("model.safetensors", WHOLE[:-1], "model.norm.weight is incomplete"),
        ("model.safetensors", b"\2" + bytes(7) + b"[]", "damaged or cut short"),
        ("model.safetensors", safetensors(WEIGHTS, "I16"), "is I16. Only models built like"),
        ("model.safetensors", weights_with("extra.bias", [1]), "it has a tensor extra.bias"),
        ("model.safetensors", weights_with("model.norm.weight", [np.nan] * 32), "not all numbers"),
        ("tokenizer.json", {**TOKENIZER, "pre_tokenizer": {}}, "pre_tokenizer is unknown"),
        ("tokenizer.json", {**TOKENIZER, "added_tokens": [{"id": 8, "content": "x"}]}, "more tok"),
        ("chat_template.jinja", None, "has no chat template"),
        ("chat_template.jinja", b"\xff", "has a damaged tokenizer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_would_convert_wrongly_is_refused(converted, file, content, complaint):
    with pytest.raises(JudgeError, match=re.escape(complaint)):
        converted({file: content})
