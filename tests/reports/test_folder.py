"""No run loses a certificate or exposes a file, wherever it fails or is killed."""

import errno
import itertools
import os
import stat

import pytest

from pytest_judge.errors import JudgeError
from pytest_judge.reports.folder import CHECKER, PREVIOUS_CHECKER, publish, publish_certification
from pytest_judge.support.files import write_text

REFUSAL = {"summary.json": "refused", "results.jsonl": "refused"}


def certified(name):
    return dict.fromkeys(["summary.json", CHECKER, "results.jsonl"], name)


def contents(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*")}


def checkers(folder):
    return {path.read_text() for path in folder.glob("checker*.json")}


def killed_at(step, work):
    """Whether a child that dies just before its nth change to the disk got to the end."""
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] == 0
    steps = itertools.count()

    def dying(real):
        return lambda *given, **named: os._exit(1) if next(steps) == step else real(*given, **named)

    try:
        os.fsync, os.replace, os.unlink = map(dying, (os.fsync, os.replace, os.unlink))
        work()
    finally:
        os._exit(0)


def test_every_checker_is_kept_for_good(tmp_path):
    assert publish_certification(tmp_path, certified("first")) is None
    assert publish_certification(tmp_path, certified("second")).read_text() == "first"
    publish(tmp_path, {"summary.json": "measured"})
    assert contents(tmp_path)[CHECKER] == "second"
    assert publish_certification(tmp_path, REFUSAL).read_text() == "second"
    assert publish_certification(tmp_path, {}) is None
    assert checkers(tmp_path) == {"first", "second"}
    assert contents(tmp_path)[PREVIOUS_CHECKER] == "second"
    assert not {CHECKER, "summary.json"} & set(contents(tmp_path))


def test_a_previous_checker_with_no_other_copy_is_kept(tmp_path):
    publish(tmp_path, {PREVIOUS_CHECKER: "first", CHECKER: "second"})
    publish_certification(tmp_path, certified("third"))
    assert checkers(tmp_path) == {"first", "second", "third"}


def test_someone_elses_checkers_are_left_alone(tmp_path):
    (tmp_path / CHECKER).write_text("theirs")
    with pytest.raises(JudgeError, match="was not written there by pytest-judge"):
        publish_certification(tmp_path, REFUSAL)
    (tmp_path / CHECKER).rename(tmp_path / PREVIOUS_CHECKER)
    for name in ("first", "second"):
        publish_certification(tmp_path, certified(name))
    assert contents(tmp_path)[PREVIOUS_CHECKER] == "theirs"
    assert checkers(tmp_path) == {"theirs", "first", "second"}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("files", [certified("new"), REFUSAL], ids=["certified", "refused"])
def test_a_kill_at_any_step_loses_no_checker_and_mixes_no_runs(tmp_path, files):
    for step in itertools.count():
        folder = tmp_path / str(step)
        publish_certification(folder, certified("old"))
        finished = killed_at(step, lambda folder=folder: publish_certification(folder, files))
        left = contents(folder)
        assert "old" in checkers(folder)
        assert CHECKER in left or CHECKER not in files
        assert len({left[name] for name in certified("") if name in left}) <= 1
        publish_certification(folder, files)
        assert not list(folder.glob(".*.part"))
        if finished:
            break
    assert step > 10


@pytest.mark.parametrize("files", [certified("new"), REFUSAL], ids=["certified", "refused"])
@pytest.mark.parametrize("room", range(6))
def test_a_full_disk_leaves_the_old_run_in_place(tmp_path, monkeypatch, files, room):
    publish_certification(tmp_path, certified("old"))
    writes = itertools.count()

    def fsync(_):
        if next(writes) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(JudgeError, match="No space left"):
        publish_certification(tmp_path, files)
    assert contents(tmp_path).items() >= certified("old").items()


@pytest.mark.parametrize("mode", [0o600, 0o440])
@pytest.mark.parametrize("has_unnamed_files", [True, False])
def test_modes_are_kept(tmp_path, monkeypatch, mode, has_unnamed_files):
    if not has_unnamed_files:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    publish_certification(tmp_path, certified("old"))
    for path in tmp_path.glob("[!.]*"):
        path.chmod(mode)
    publish_certification(tmp_path, certified("new"))
    write_text(tmp_path / "results.jsonl", "accepted")
    assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("[!.]*")] == [mode] * 5


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="needs files with no name")
def test_a_kill_while_writing_leaves_no_copy(tmp_path):
    write_text(tmp_path / "baseline.jsonl", "old")
    assert not killed_at(0, lambda: write_text(tmp_path / "baseline.jsonl", "new"))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
