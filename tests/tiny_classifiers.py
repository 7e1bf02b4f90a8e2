"""Classifiers small enough for any test: one whose scores can be worked out, and random ones."""

import json
import string

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

SPECIAL = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "</s>"]
WORDS = "the box is red scarlet wrong doubtful ferry leaves at nine ten it and".split()  # noqa: SIM905
VOCABULARY = [*SPECIAL, "▁", *(f"▁{word}" for word in WORDS), *string.printable.strip()]
LABELS = {0: "neutral", 1: "entailment", 2: "contradiction"}


def tokenizer():
    """Like DeBERTa's, whose special tokens are ordinary pieces of its vocabulary too."""
    built = Tokenizer(models.Unigram([(piece, -1.0) for piece in VOCABULARY], unk_id=3))
    built.normalizer = normalizers.NFKC()
    built.pre_tokenizer = pre_tokenizers.Metaspace()
    built.add_special_tokens(SPECIAL)
    built.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]",
        pair="[CLS] $A [SEP] $B:1 [SEP]:1",
        special_tokens=[("[CLS]", 1), ("[SEP]", 2)],
    )
    built.enable_truncation(16)  # as some published files do
    return built


def counting(folder, wrong=-6.0, context=256):
    """An ONNX file. Its logit of entailment is 3, with `wrong` added for each "wrong" in the claim
    and -1 for each "doubtful". The other two logits are 0."""
    table = np.zeros((len(VOCABULARY), 3), np.float32)
    for word, weight in {"[SEP]": 3, "▁wrong": wrong, "▁doubtful": -1}.items():
        table[VOCABULARY.index(word), 1] = weight
    nodes = [
        helper.make_node("Gather", ["table", "input_ids"], ["rows"]),
        helper.make_node("Cast", ["token_type_ids"], ["is_claim"], to=TensorProto.FLOAT),
        helper.make_node("Einsum", ["rows", "is_claim"], ["logits"], equation="btl,bt->bl"),
    ]
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"])
        for name in ("input_ids", "token_type_ids")
    ]
    logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", 3])
    graph = helper.make_graph(
        nodes, "counting", inputs, [logits], [numpy_helper.from_array(table, "table")]
    )
    path = folder / "onnx" / "model.onnx"
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)
    tokenizer().save(str(folder / "tokenizer.json"))
    config = {"id2label": LABELS, "max_position_embeddings": context}
    (folder / "config.json").write_text(json.dumps(config))
    return path


def random_checkpoint(folder, model_type, **settings):
    """Save a checkpoint with two labels, and return its model."""
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification

    config = AutoConfig.for_model(
        model_type,
        vocab_size=len(VOCABULARY),
        hidden_size=16,
        intermediate_size=32,
        num_attention_heads=2,
        num_hidden_layers=2,
        initializer_range=0.4,
        pad_token_id=0,
        **settings,
    )
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer().save(str(folder / "tokenizer.json"))
    return model
