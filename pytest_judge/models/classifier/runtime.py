"""OpenVINO without its telemetry, and the inputs of a graph. Other modules take it from here."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

# Importing openvino writes a client ID and reports to Google Analytics, unless this package
# cannot be imported: then it uses a stub of its own.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]

import openvino  # type: ignore[import-untyped]  # noqa: E402

__all__ = ["Encoded", "feed", "openvino", "padded"]

type Encoded = tuple[Sequence[int], Sequence[int]]
"""One input's token IDs, and the type of each token."""


def padded(rows: Sequence[Encoded], padding: int) -> dict[str, Any]:
    shape = len(rows), max(len(ids) for ids, _ in rows)
    tokens = np.full(shape, padding, np.int64)
    mask, types = np.zeros_like(tokens), np.zeros_like(tokens)
    for at, (ids, type_ids) in enumerate(rows):
        tokens[at, : len(ids)], mask[at, : len(ids)], types[at, : len(ids)] = ids, 1, type_ids
    return {"input_ids": tokens, "attention_mask": mask, "token_type_ids": types}


def feed(compiled: Any, inputs: dict[str, Any]) -> dict[str, Any]:
    """Those of the inputs that this graph takes."""
    return {name: inputs[name] for port in compiled.inputs for name in port.names & inputs.keys()}
