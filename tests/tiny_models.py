"""GGUF files with random weights, small enough to build in each test run."""

import gguf
import numpy as np

WIDTH, HEADS, HEAD, HIDDEN, LAYERS = 64, 2, 32, 96, 2
SPECIAL = ["<|im_start|>", "<|im_end|>", "<think>", "</think>"]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
)


def build(
    path, architecture, *, window=None, context=2048, template=TEMPLATE, change=None, typed=True
):
    """A vocabulary of single bytes makes a prompt's token count its length."""
    writer = gguf.GGUFWriter(path, architecture)
    tokens = [*_byte_spellings(), "ĀĀ", *SPECIAL]
    if typed:  # the released store holds replies of a file that does not state its type
        writer.add_file_type(gguf.LlamaFileType.ALL_F32)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(tokens)
    writer.add_token_merges(["Ā Ā"])
    kinds = gguf.TokenType
    writer.add_token_types([kinds.NORMAL] * 257 + [kinds.CONTROL] * 2 + [kinds.USER_DEFINED] * 2)
    writer.add_bos_token_id(tokens.index("<|im_start|>"))
    writer.add_eos_token_id(tokens.index("<|im_end|>"))
    writer.add_add_bos_token(True)
    if template:
        writer.add_chat_template(template)
    writer.add_context_length(context)
    writer.add_embedding_length(WIDTH)
    writer.add_block_count(LAYERS)
    writer.add_layer_norm_rms_eps(1e-5)
    if window:
        writer.add_sliding_window(window)

    shapes = {"token_embd": (len(tokens), WIDTH), "output": (len(tokens), WIDTH)}
    shapes |= _ARCHITECTURES[architecture](writer)
    rng = np.random.default_rng(0)
    for name, shape in shapes.items():
        weights = rng.normal(size=shape) * 2 / shape[-1] ** 0.5
        if name.endswith("norm"):
            weights = np.ones(shape)
        if name.endswith(("attn_q_norm", "attn_output")):
            weights *= 3  # or the last few tokens alone would decide the reply
        if name.endswith("ssm_a"):
            weights = -np.abs(weights) / 10
        if change:
            weights = change(name, weights)
        bare = name.endswith(("bias", "ssm_a", "ssm_d"))
        writer.add_tensor(name if bare else f"{name}.weight", weights.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def build_judge(path, *, context=2048):
    """A model that really judges: after a prompt that ends in "!" it says F, and otherwise P."""

    def change(name, weights):
        if name.endswith(("attn_output", "ffn_down", "token_embd", "output")):
            weights = np.zeros_like(weights)
        if name == "token_embd":
            weights[:, 0] = 1
            weights[ord("!"), :2] = 0, 1
        if name == "output":
            weights[ord("P"), 0] = weights[ord("F"), 1] = 1.5
        return weights

    template = "{{ messages[-1].content }}"
    return build(path, "qwen3", context=context, template=template, change=change)


def _byte_spellings():
    visible = {*range(33, 127), *range(161, 173), *range(174, 256)}
    stand_ins = iter(range(256, 512))
    return [chr(byte if byte in visible else next(stand_ins)) for byte in range(256)]


_FEED_FORWARD = {
    "attn_norm": (WIDTH,),
    "ffn_norm": (WIDTH,),
    "ffn_gate": (HIDDEN, WIDTH),
    "ffn_up": (HIDDEN, WIDTH),
    "ffn_down": (WIDTH, HIDDEN),
}
_ATTENTION = {
    **dict.fromkeys(["attn_q", "attn_k", "attn_v", "attn_output"], (WIDTH, WIDTH)),
    **dict.fromkeys(["attn_q_norm", "attn_k_norm"], (HEAD,)),
    **_FEED_FORWARD,
}


def _layers(*layers):
    return {f"blk.{n}.{name}": size for n, each in enumerate(layers) for name, size in each.items()}


def _qwen3(writer):
    writer.add_feed_forward_length(HIDDEN)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(HEADS)
    return {"output_norm": (WIDTH,), **_layers(_ATTENTION, _ATTENTION)}


def _gemma3(writer):
    layer = {**_ATTENTION, "post_attention_norm": (WIDTH,), "post_ffw_norm": (WIDTH,)}
    return _qwen3(writer) | _layers(layer, layer)


def _lfm2(writer):
    writer.add_feed_forward_length(HIDDEN)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv([0, HEADS])
    writer.add_shortconv_l_cache(3)
    convolution = {
        "shortconv.conv": (WIDTH, 3),
        "shortconv.in_proj": (3 * WIDTH, WIDTH),
        "shortconv.out_proj": (WIDTH, WIDTH),
        **_FEED_FORWARD,
    }
    return {"token_embd_norm": (WIDTH,), **_layers(convolution, _ATTENTION)}


def _mamba(writer):
    inner, state, rank = 2 * WIDTH, 16, 4
    writer.add_feed_forward_length(0)
    writer.add_head_count(0)
    writer.add_ssm_conv_kernel(4)
    writer.add_ssm_inner_size(inner)
    writer.add_ssm_state_size(state)
    writer.add_ssm_time_step_rank(rank)
    layer = {
        "attn_norm": (WIDTH,),
        "ssm_in": (2 * inner, WIDTH),
        "ssm_conv1d": (inner, 4),
        "ssm_conv1d.bias": (inner,),
        "ssm_x": (rank + 2 * state, inner),
        "ssm_dt": (inner, rank),
        "ssm_dt.bias": (inner,),
        "ssm_a": (inner, state),
        "ssm_d": (inner,),
        "ssm_out": (WIDTH, inner),
    }
    return {"output_norm": (WIDTH,), **_layers(layer, layer)}


_ARCHITECTURES = {"qwen3": _qwen3, "gemma3": _gemma3, "lfm2": _lfm2, "mamba": _mamba}
