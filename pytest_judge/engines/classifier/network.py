"""The compiled model: rows of tokens in, logits and a hidden state out."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pytest_judge.errors import JudgeError
from pytest_judge.models.classifier.manifest import GRAPH, WEIGHTS, Manifest, read_verified
from pytest_judge.models.classifier.runtime import Encoded, feed, openvino, padded
from pytest_judge.models.entries import ClassifierEntry

# A core multiplies no faster past this many tokens, and the attention scores leave its cache.
_TOKENS_FOR_EACH_THREAD = 384
_PROBE_TOLERANCE = 0.15  # in logits


class Network:
    def __init__(
        self, entry: ClassifierEntry, folder: Path, manifest: Manifest, workers: int
    ) -> None:
        self._name, self._padding = entry.name, manifest.padding
        core = openvino.Core()
        self._weights = np.frombuffer(read_verified(folder, WEIGHTS, manifest), np.uint8)
        weights = openvino.Tensor(self._weights, shared_memory=True)
        graph = core.read_model(bytes(read_verified(folder, GRAPH, manifest)), weights)
        threads = max((entry.threads or os.process_cpu_count() or 1) // workers, 1)
        self._batch_tokens = _TOKENS_FOR_EACH_THREAD * threads
        # Pinned, the threads of two processes would sit on the same cores.
        cpu: dict[str, Any] = {"ENABLE_CPU_PINNING": False, "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0}
        if entry.threads or workers > 1:
            cpu["INFERENCE_NUM_THREADS"] = threads
        problem = ""
        for device, precision in _ways_to_run(entry, core):
            try:
                self._compiled = core.compile_model(
                    graph, device, precision | (cpu if device == "CPU" else {})
                )
                self._request = self._compiled.create_infer_request()
                logits, _ = self._infer([(manifest.probe, [0] * len(manifest.probe))])
            except RuntimeError as error:
                problem = _last_line(error)
                continue
            if np.allclose(logits[0], manifest.probe_logits, atol=_PROBE_TOLERANCE, rtol=0):
                return
            problem = "it does not give the logits that it gave when it was converted"
        raise JudgeError(
            f"cannot run {entry.name}: {problem}. Check the free memory and its 'device', or "
            f"delete {folder} to convert it again."
        )

    def run(self, rows: Sequence[Encoded]) -> Iterator[tuple[int, Any, Any]]:
        """Each row's index, logits and hidden state, shortest first so that little is padding."""
        for batch in _batches(rows, self._batch_tokens):
            try:
                logits, hidden = self._infer([rows[at] for at in batch])
            except RuntimeError as error:
                raise JudgeError(f"{self._name} failed: {_last_line(error)}.") from error
            if not (np.isfinite(logits).all() and np.isfinite(hidden).all()):
                raise JudgeError(
                    f'{self._name} gave a score that is no number. Set precision = "f32" for it.'
                )
            yield from zip(batch, logits, hidden, strict=True)

    def _infer(self, rows: Sequence[Encoded]) -> tuple[Any, Any]:
        logits, *others = self._request.infer(
            feed(self._compiled, padded(rows, self._padding))
        ).to_tuple()
        # An ONNX file rarely has a second output.
        return logits, others[0] if others and others[0].ndim == 2 else logits[:, :0]


def _ways_to_run(entry: ClassifierEntry, core: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Devices and precisions, fastest first. Half precision overflows in some models."""
    has_gpu = entry.device == "auto" and any("GPU" in name for name in core.available_devices)
    for device in ["GPU", "CPU"] if has_gpu else ["GPU" if entry.device == "gpu" else "CPU"]:
        if entry.precision == "auto":
            yield device, {}
        yield device, {"INFERENCE_PRECISION_HINT": "f32"}


def _batches(rows: Sequence[Encoded], tokens: int) -> Iterator[list[int]]:
    batch: list[int] = []
    for at in sorted(range(len(rows)), key=lambda at: len(rows[at][0])):
        length = len(rows[at][0])
        if batch and (length * (len(batch) + 1) > tokens or length > 1.5 * len(rows[batch[0]][0])):
            yield batch
            batch = []
        batch.append(at)
    if batch:
        yield batch


def _last_line(error: Exception) -> str:
    """OpenVINO's messages start with the places in its source that they passed."""
    return str(error).strip().rpartition("\n")[2].rstrip(".")
