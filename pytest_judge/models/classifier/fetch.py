"""A classifier's converted folder: made once, then found in the cache."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from pytest_judge.errors import JudgeError
from pytest_judge.models.cache import digest, downloaded, home_of, make_once, preparing, states
from pytest_judge.models.classifier.manifest import MANIFEST
from pytest_judge.models.classifier.sources import source_files
from pytest_judge.models.entries import HubClassifier, PathClassifier
from pytest_judge.support.files import publish_folder

# Raise this whenever a change to the conversion changes what it writes.
CONVERSION_VERSION = 1

_TO_RUN = ("openvino", "tokenizers", "sentencex")
_TO_CONVERT = ("torch", "transformers")
_ENVIRONMENT = {
    "HF_HUB_OFFLINE": "1",
    "PYTHONIOENCODING": "utf-8:replace",
    "PYTHONWARNINGS": "ignore",  # a CI that makes them errors would stop at the libraries' own
}


def fetch_classifier(entry: HubClassifier | PathClassifier) -> Path:
    """The folder to load. An entry's `path` may be such a folder itself."""
    _require(entry.name, _TO_RUN)
    with preparing(entry.name):
        if isinstance(entry, HubClassifier):
            target = home_of(entry) / digest(CONVERSION_VERSION)
            return make_once(entry.name, target, lambda: _download(entry, target))
        if (entry.path / MANIFEST).exists():
            return entry.path
        files = _own_files(entry)
        target = home_of(entry) / digest(CONVERSION_VERSION, states(files))
        return make_once(entry.name, target, lambda: _convert(entry.name, files, target))


def _require(name: str, packages: Sequence[str]) -> None:
    if missing := [package for package in packages if not find_spec(package)]:
        raise JudgeError(
            f"{name} needs {', '.join(missing)}. Run: pip install "
            "'/path/to/pytest-judge[classifiers]'"
        )


def _own_files(entry: PathClassifier) -> list[Path]:
    path = entry.path
    if not (path.is_dir() or (path.is_file() and path.suffix == ".onnx")):
        raise JudgeError(f"{entry.name}: {path} is no folder and no .onnx file. Check the path.")
    root = path if path.is_dir() else path.parent.parent
    onnx = None if path.is_dir() else path.relative_to(root).as_posix()
    found = [*root.glob("*"), *(path.parent.iterdir() if onnx else ())]
    try:
        names = source_files([file.relative_to(root).as_posix() for file in found], onnx)
    except JudgeError as error:
        raise JudgeError(f"cannot convert {entry.name} from {path}: {error}") from error
    return [root / name for name in names]


def _download(entry: HubClassifier, target: Path) -> None:
    _require(entry.name, () if entry.file else _TO_CONVERT)  # before the gigabytes arrive
    with downloaded(entry, lambda names: source_files(names, entry.file)) as folder:
        names = [file.relative_to(folder).as_posix() for file in folder.rglob("*")]
        _convert(entry.name, [folder / name for name in source_files(names, entry.file)], target)


def _convert(name: str, files: Sequence[Path], target: Path) -> None:
    _require(name, () if any(file.suffix == ".onnx" for file in files) else _TO_CONVERT)
    print(f"{name}: converting for OpenVINO, once, in {target.parent}", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory(dir=target.parent.absolute()) as scratch:
        # Copies, so that the libraries can read nothing but the files that are hashed.
        source, draft = Path(scratch, "source"), Path(scratch, "draft")
        source.mkdir()
        draft.mkdir()
        for file in files:
            shutil.copyfile(file, source / file.name)
        done = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.conversion", source, draft],
            env=os.environ | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            # OpenVINO does not name this cause. As an OSError, it also keeps the download.
            if shutil.disk_usage(scratch).free < sum(file.stat().st_size for file in files):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(target.parent))
            said = done.stdout.strip() or done.stderr.strip()
            reason = said.rpartition("\n")[2].rstrip(".")
            if done.returncode < 0:
                reason = "the conversion was killed, perhaps for want of memory"
            raise JudgeError(
                f"cannot convert {name}: {reason}. It must be a sequence classifier that "
                "transformers reads without the repository's code, or an ONNX file of one."
            )
        publish_folder(draft, target)
