"""`pytest-judge export`: a folder that runs somewhere else."""

import errno
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import packages_distributions

import pytest

from pytest_judge.commands import main

EVERY_CHECKERS = {
    *(
        "pytest-judge",
        "babel",
        "chardet",
        "numpy",
        "platformdirs",
        "pydantic",
        "pyyaml",
        "text2num",
    ),
    *("fastapi", "fastapi-offline", "starlette", "uvicorn"),
}
# Only the folder's wheel may provide pytest_judge, and what was loaded is told.
DECIDING = """
import sys
sys.path.insert(0, sys.argv[1])
import pytest_judge
assert pytest_judge.__file__.startswith(sys.argv[1])
checker = pytest_judge.Checker.load(sys.argv[2])
print(*(checker.check("Box 7 is red.", text).verdict for text in sys.argv[3:]))
print(*{name.partition(".")[0] for name in sys.modules})
"""


def elsewhere(folder, place, *texts):
    """The verdicts of a folder that was moved, and the libraries that gave them."""
    moved = shutil.move(folder, place / "moved")
    [wheel] = moved.glob("wheels/*.whl")
    zipfile.ZipFile(wheel).extractall(place / "site")
    command = [sys.executable, "-Ic", DECIDING, place / "site", moved / "checker.json", *texts]
    done = subprocess.run(command, cwd=place, check=True, stdout=subprocess.PIPE, text=True)
    verdicts, modules = map(str.split, done.stdout.splitlines())
    known = packages_distributions()
    return verdicts, {name.lower() for each in modules for name in known.get(each, ())}


def required(folder):
    return set(re.findall(r"^\w[\w-]*", (folder / "requirements.txt").read_text(), re.MULTILINE))


def test_a_model_goes_with_it(project, on_a_model, tmp_path):
    folder = project.path / "out"
    assert main(["export", str(on_a_model), "out"]) == 0
    assert required(folder) == {"llama-cpp-python", "jinja2", "psutil", *EVERY_CHECKERS}
    for file in filter(os.path.isfile, folder.rglob("*")):
        assert bytes(project.path) not in file.read_bytes()
    assert main(["export", "out/checker.json", "again"]) == 0
    assert (folder / "checker.json").read_text() == (
        project.path / "again/checker.json"
    ).read_text()
    (project.path / "tiny.gguf").unlink()
    verdicts, libraries = elsewhere(folder, tmp_path, "a.", "b!")
    assert verdicts == ["PASS", "FAIL"]
    assert not libraries & {"pytest", "gguf", "huggingface_hub", "filelock"}


def test_the_users_modules_go_with_it_and_their_files_on_request(
    project, certified, tmp_path, capsys
):
    project.write("own/__init__.py", "")
    project.write("own/unused.py", "import scipy")
    project.write(
        "own/judging.py", "from . import words\ndef judge(_, t): return words.BAD not in t"
    )
    project.write(
        "own/words.py",
        "from pathlib import Path\nBAD = Path(__file__).with_name('bad.txt').read_text()\n"
        "def seldom():\n    import tqdm.auto",
    )
    project.write("own/bad.txt", "wrong")
    arguments = ["export", str(certified("own.judging:judge")), "out"]
    assert main(arguments) == 2
    assert "add it with --include" in capsys.readouterr().err
    assert main([*arguments, "--include=../other"]) == 2
    assert main([*arguments, "--include=own/bad.txt"]) == 0
    folder = project.path / "out"
    assert required(folder) == {"tqdm", *EVERY_CHECKERS}
    assert not (folder / "own/unused.py").exists()
    assert elsewhere(folder, tmp_path, "fine", "wrong")[0] == ["PASS", "FAIL"]


@pytest.mark.parametrize("fault", ["a kill", "a full disk"])
def test_the_folder_is_whole_or_absent(project, certified, fault, monkeypatch, capsys):
    arguments = ["export", str(certified("judges:knows")), "to/out"]
    if fault == "a kill":
        code = (
            "import os; os.fsync = lambda _: os._exit(9)\n"
            "from pytest_judge.commands import main; main()"
        )
        assert subprocess.run([sys.executable, "-c", code, *arguments]).returncode == 9
    else:

        def full(_):
            raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            assert main(arguments) == 2
        assert "No space left on device. Free some space" in capsys.readouterr().err
    assert not (project.path / "to/out").exists()
    assert main(arguments) == 0
    assert [each.name for each in (project.path / "to").iterdir()] == ["out"]
    assert main(arguments) == 2
    assert "is in the way" in capsys.readouterr().err


def test_the_model_goes_in_the_precision_that_was_certified(project, on_a_model, certified):
    project.write("models.toml", '[models.wide]\npath = "tiny.gguf"\nprecision = "bf16"')
    path = certified("wide", "own.judge.yaml", pairs=0)
    assert main(["export", str(path), "out"]) == 0
    copied = hashlib.sha256((project.path / "out/models/wide.gguf").read_bytes()).hexdigest()
    assert copied == json.loads(path.read_text())["models"]["wide"]["fingerprint"]
