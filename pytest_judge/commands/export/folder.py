"""Writes the folder as a draft, tries it, and only then gives it its name."""

import contextlib
import glob
import json
import os
import re
import shutil
import subprocess
import sys
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest_judge
from pytest_judge.commands.export import requirements
from pytest_judge.commands.export.wheels import write_wheel
from pytest_judge.deciding.certificate import MAX_MEGABYTES, Certificate, read_certificate
from pytest_judge.deciding.pins import Engines, located, open_certified, own_functions
from pytest_judge.engines.llama.precision import model_file
from pytest_judge.errors import JudgeError
from pytest_judge.models.classifier.fetch import fetch_classifier
from pytest_judge.models.entries import (
    HubClassifier,
    HubEntry,
    ModelEntry,
    PathClassifier,
    PathEntry,
    ServerEntry,
    moved_to,
)
from pytest_judge.support.decoding import read_text
from pytest_judge.support.files import publish_folder

_CHECKER, _REQUIREMENTS, _MODELS, _WHEELS = "checker.json", "requirements.txt", "models", "wheels"
_DRAFT = ".judge.export"
_TRIAL = f"""
import sys
sys.path.insert(0, sys.argv[1])
from pytest_judge import Checker, JudgeError
del sys.path[0]
try:
    checker = Checker.load({_CHECKER!r})
    if sys.argv[2] == "probe":
        checker.warm_up()
except JudgeError as error:
    sys.exit(" ".join(str(error).split()))
"""


def export(checker: Path, folder: Path, included: Sequence[Path]) -> list[str]:
    """Gives notes on what the folder does not hold."""
    certificate = read_certificate(checker)
    with _drafting(folder) as draft:
        engines = open_certified(certificate, checker, {})
        for path in included:
            _include(path, draft)
        notes = _write_code(certificate, engines, draft)
        # The document as it is, since an older format's hashes have another meaning.
        document = json.loads(read_text(checker, max_megabytes=MAX_MEGABYTES))
        for name, model in certificate.models.items():
            if moved := _copy_model(located(model.entry, checker), draft):
                document["models"][name]["entry"] = moved.model_dump(mode="json")
        (draft / _CHECKER).write_text(json.dumps(document, indent=2) + "\n", "utf-8")
        entries = (model.entry for model in certificate.models.values())
        servers = [entry for entry in entries if isinstance(entry, ServerEntry)]
        _try(draft, probe=not servers, has_functions=bool(own_functions(certificate)))
    return notes + [
        f"{each.name} stays at {each.url}, which the folder must reach." for each in servers
    ]


def _write_code(certificate: Certificate, engines: Engines, draft: Path) -> list[str]:
    users = requirements.users_imports(certificate)
    for place, source in users.sources.items():
        _copy(source, draft / place)
    ours = requirements.our_libraries(certificate, engines)
    private = {each for each in users.libraries - ours if not requirements.is_from_a_registry(each)}
    lines = [
        f"--find-links {_WHEELS}",
        f"pytest-judge=={write_wheel(draft / _WHEELS)}",
        *map(requirements.pinned, sorted((ours | users.libraries) - private)),
    ]
    (draft / _REQUIREMENTS).write_text("\n".join(lines) + "\n", "utf-8")
    notes = [f"Install {each} there yourself: it is from no registry." for each in sorted(private)]
    if users.sources:
        copied = ", ".join(sorted(place.as_posix() for place in users.sources))
        notes.append(f"It holds your {copied}. Files that they read come only with --include.")
    return notes


def _copy_model(entry: ModelEntry, draft: Path) -> ModelEntry | None:
    match entry:
        case HubEntry() | PathEntry():
            source, suffix = model_file(entry), ".gguf"
        case HubClassifier() | PathClassifier():
            source, suffix = fetch_classifier(entry), ""
        case _:
            return None
    place = Path(_MODELS, re.sub(r"\W+", "-", entry.name) + suffix)
    while (draft / place).exists():
        place = place.with_name(f"_{place.name}")
    _copy(source, draft / place)
    return moved_to(entry, place)


def _include(path: Path, draft: Path) -> None:
    here, source = Path.cwd(), Path(os.path.normpath(path.absolute()))
    if not (source.exists() and source.is_relative_to(here)):
        raise JudgeError(f"--include {path}: name a file or folder inside the working folder.")
    if draft.is_relative_to(source.resolve()):
        raise JudgeError(f"--include {path} holds the export itself. Export to another place.")
    _copy(source, draft / source.relative_to(here))


def _copy(source: Path, target: Path) -> None:
    """Not the modes: a model that only its owner may read would fail in a container."""
    if source.is_dir():
        for each in source.iterdir():
            _copy(each, target / each.name)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def _try(draft: Path, *, probe: bool, has_functions: bool) -> None:
    """In a process of its own, which has neither the working folder nor PYTHONPATH."""
    home = Path(pytest_judge.__file__).parents[1]
    done = subprocess.run(
        [sys.executable, "-EPB", "-Xutf8", "-c", _TRIAL, home, "probe" if probe else "load"],
        cwd=draft,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2] or "it was killed."
        fix = " If your code reads a file, add it with --include." * has_functions
        raise JudgeError(f"nothing was exported, since the copy does not run: {reason}{fix}")


@contextlib.contextmanager
def _drafting(folder: Path) -> Iterator[Path]:
    target = folder.resolve()
    draft = target.parent / f".{target.name}.{uuid.uuid4().hex}{_DRAFT}"
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise JudgeError(f"{folder} is in the way. Remove it, or name a new folder.")
        # What killed runs left. Renamed first, so that a live run cannot publish half of one.
        for left in target.parent.glob(f".{glob.escape(target.name)}.{'?' * 32}{_DRAFT}"):
            shutil.rmtree(left.rename(draft))
        draft.mkdir(parents=True)
        try:
            yield draft
            publish_folder(draft, target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise JudgeError(
            f"cannot export to {folder}: {error.strerror or error}. Free some space, or use a "
            "folder that you may write to."
        ) from error
