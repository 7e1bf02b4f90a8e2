"""Which of a repository's or a folder's files make up a classifier. No code is among them."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from pytest_judge.errors import JudgeError, unknown
from pytest_judge.models.classifier.manifest import TOKENIZER

CONFIG = "config.json"

_VOCABULARIES = ("tokenizer_config.json", "vocab.*", "merges.txt", "*.model", "*_tokens*.json")
# In order of preference. torch reads the second kind with `weights_only`, which runs no code.
_WEIGHTS = ("model*.safetensors*", "pytorch_model*.bin*")


def source_files(names: Sequence[str], onnx: str | None) -> list[str]:
    names = sorted(names)
    graphs = [name for name in names if name.endswith(".onnx")]
    if onnx:
        if onnx not in graphs:
            raise JudgeError(
                unknown("file", onnx, graphs) if graphs else "it has no ONNX file. Remove 'file'."
            )
        weights = [name for name in (onnx, f"{onnx}.data", f"{onnx}_data") if name in names]
        return [_near(onnx, CONFIG, names), _near(onnx, TOKENIZER, names), *weights]
    weights = next(filter(None, (_matching(names, [form]) for form in _WEIGHTS)), [])
    if not weights or CONFIG not in names:
        fix = f"Name its ONNX file, {graphs[0]}." if graphs else "Check that it holds a model."
        raise JudgeError(f"it has no {CONFIG if weights else 'model.safetensors'}. {fix}")
    tokenizer = [TOKENIZER] if TOKENIZER in names else _matching(names, _VOCABULARIES)
    return [CONFIG, *tokenizer, *weights]


def _near(onnx: str, wanted: str, names: Sequence[str]) -> str:
    """Beside the ONNX file, or at the top, as repositories keep theirs in a folder `onnx`."""
    for name in str(PurePosixPath(onnx).with_name(wanted)), wanted:
        if name in names:
            return name
    raise JudgeError(f"it has no {wanted}. Put the model's own beside the ONNX file.")


def _matching(names: Sequence[str], forms: Iterable[str]) -> list[str]:
    return [name for form in forms for name in names if "/" not in name and fnmatchcase(name, form)]
