"""The conversion, as a program: `python -m` this module with a folder of sources and one to fill.

In a process of its own, torch's memory is given back, and the telemetry of an OpenVINO that the
user's program imported earlier sees nothing. A refusal is the last line of standard output.
"""

import hashlib
import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, PositiveInt
from tokenizers import Tokenizer

from pytest_judge.errors import JudgeError
from pytest_judge.models.classifier.manifest import GRAPH, MANIFEST, TOKENIZER, WEIGHTS, Manifest
from pytest_judge.models.classifier.runtime import feed, openvino, padded
from pytest_judge.models.classifier.sources import CONFIG
lazy from pytest_judge.models.classifier.tracing import Checkpoint, built_tokenizer

_TOLERANCE = 0.01  # in logits, between the converted model and its source

_PAIRS = (
    ("The ferry leaves at nine, and it takes an hour to cross.", "The ferry leaves at ten."),
    ("It rained.", "It was wet."),
    ("The museum, which opened in 1952, shuts on Mondays. " * 3, "The museum is old."),
)


class _Config(BaseModel):
    id2label: dict[int, str] = {}
    max_position_embeddings: PositiveInt = 512
    pad_token_id: int | None = None


def convert(source: Path, target: Path) -> None:
    config = _Config.model_validate_json((source / CONFIG).read_bytes())
    # RoBERTa counts two positions that no token can have: its 514 are 512.
    context = config.max_position_embeddings // 8 * 8
    padding = config.pad_token_id or 0
    tokenizer = _tokenizer(source)
    rows = [(each.ids, each.type_ids) for each in tokenizer.encode_batch(list(_PAIRS))]
    rows = [(ids[-context:], types[-context:]) for ids, types in rows]
    probe = (rows[0][0], [0] * len(rows[0][0]))

    if onnx := next(source.glob("*.onnx"), None):
        graph = openvino.Core().read_model(onnx)
        openvino.save_model(graph, target / GRAPH, compress_to_fp16=False)
        expected = np.concat([_logits(target, padded([row], padding)) for row in rows])
    else:
        checkpoint = Checkpoint(source)
        graph = checkpoint.graph(padded(rows[:2], padding), context)
        openvino.save_model(graph, target / GRAPH, checkpoint.is_half_precision)
        expected = np.concat([checkpoint.logits(padded([row], padding)) for row in rows])
    if expected.ndim != 2:
        raise JudgeError("its first output is not one row of logits for each input")
    if not np.allclose(_logits(target, padded(rows, padding)), expected, atol=_TOLERANCE):
        raise JudgeError("converted and in a batch, it does not give the logits that it should")

    tokenizer.save(str(target / TOKENIZER), pretty=False)
    constants = [node for node in graph.get_ops() if node.get_type_name() == "Constant"]
    manifest = Manifest(
        source=hashlib.sha256(json.dumps(_hashes(*sorted(source.iterdir()))).encode()).hexdigest(),
        files=_hashes(target / GRAPH, target / WEIGHTS, target / TOKENIZER),
        labels=tuple(config.id2label.get(at, f"LABEL_{at}") for at in range(expected.shape[1])),
        context=context,
        parameters=sum(math.prod(node.shape) for node in constants),
        padding=padding,
        probe=tuple(probe[0]),
        probe_logits=_logits(target, padded([probe], padding))[0].tolist(),
    )
    (target / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")


def _tokenizer(source: Path) -> Tokenizer:
    own = source / TOKENIZER
    tokenizer = Tokenizer.from_str(
        own.read_text("utf-8") if own.exists() else built_tokenizer(source)
    )
    # A tokenizer.json can ask for either, and would then cut long inputs without a word.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _logits(folder: Path, inputs: dict[str, Any]) -> Any:
    compiled = openvino.compile_model(folder / GRAPH, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return compiled(feed(compiled, inputs))[0]


def _hashes(*paths: Path) -> dict[str, str]:
    hashes = {}
    for path in paths:
        with path.open("rb") as file:
            hashes[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return hashes


if __name__ == "__main__":
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]))
    except Exception as error:  # four libraries read a stranger's files, each with its own errors
        print(" ".join(str(error).split())[:300] or type(error).__name__)
        sys.exit(1)
