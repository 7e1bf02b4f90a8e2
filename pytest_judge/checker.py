"""A certified judge, put to use. It needs no pytest, and stores nothing that it sees."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pytest_judge.certification.certificate import Certificate, CertifiedModel, read_certificate
from pytest_judge.certification.design import Decision, Member, decide
from pytest_judge.engines.interface import Engine
from pytest_judge.engines.opening import open_engine
from pytest_judge.errors import JudgeError, unknown
from pytest_judge.models.entries import PathEntry
from pytest_judge.questions.grading import grade_reply, request_for
from pytest_judge.records import Item, Result
from pytest_judge.support.functions import fingerprint

__all__ = ["Checker", "Decision"]

_Path = str | os.PathLike[str]


class Checker:
    """Safe to share between threads: calls take turns, since each uses every core."""

    def __init__(self, certificate: Certificate, engines: Mapping[str, Engine[Any]]) -> None:
        self.certificate = certificate
        self._engines = engines
        self._lock = threading.Lock()
        self._is_closed = False

    @classmethod
    def load(cls, path: _Path, *, models: Mapping[str, _Path] | None = None) -> Self:
        """Read a checker.json. `models` maps a model's name to its GGUF file on this machine."""
        certificate = read_certificate(Path(path))
        files = models or {}
        for name in files.keys() - certificate.models.keys():
            raise JudgeError(f"{path}: {unknown('model', name, certificate.models)}")
        for grader, certified in certificate.graders.items():
            _require_same(grader, fingerprint(grader), certified, Path(path))
        engines = {
            name: _open_certified(model, Path(path), files.get(name))
            for name, model in certificate.models.items()
        }
        return cls(certificate, engines)

    def check(self, reference: str, text: str) -> Decision:
        return self.check_many([(reference, text)])[0]

    def check_many(self, pairs: Iterable[tuple[str, str]]) -> list[Decision]:
        """Check (reference, text) pairs together. The decisions come in the same order."""
        # The label is unknown here. It shapes no question, and no decision reads it.
        items = [Item(0, reference, text, "pass") for reference, text in pairs]
        if not all(isinstance(part, str) for item in items for part in (item.reference, item.text)):
            raise TypeError("the reference and the text must both be str")
        with self._lock:
            if self._is_closed:
                raise JudgeError("this checker is closed. Load it again.")
            return decide(self.certificate.design, items, self._ask)

    def assert_same(self, reference: str, text: str) -> None:
        """Raise an AssertionError that explains itself, unless the verdict is PASS."""
        __tracebackhide__ = True
        if not (decision := self.check(reference, text)):
            raise AssertionError(
                f"the checker says {decision.verdict}: {decision.reason}\n"
                f"  reference: {reference!r}\n"
                f"  text:      {text!r}\n"
                f"  checker:   {self.certificate.design.name}, "
                f"certified at {self.certificate.target:g}"
            )

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for engine in self._engines.values():
                engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Checker {self.certificate.design.name}>"

    def _ask(self, member: Member, items: Sequence[Item]) -> list[Result | None]:
        engine = self._engines[member.model]
        asked = [(q, request_for(q, engine.info)) for q in map(member.question, items)]
        replies = dict(engine.stream(list({request: None for _, request in asked})))
        return [grade_reply(q, replies[request], engine.info) for q, request in asked]


def _open_certified(model: CertifiedModel, certificate: Path, file: _Path | None) -> Engine[Any]:
    entry = model.entry
    if file is None and isinstance(entry, PathEntry) and not entry.path.exists():
        file = certificate.with_name(entry.path.name)
    if file is not None:
        if not Path(file).exists():
            raise JudgeError(
                f"{certificate}: there is no model file {file}. Put it there, or say where it is: "
                f"Checker.load(..., models={{{entry.name!r}: PATH}})."
            )
        entry = PathEntry(
            **entry.model_dump(exclude={"path", "repo", "file", "revision"}), path=Path(file)
        )
    engine = open_engine(entry)
    name = entry.name
    _require_same(name, engine.info.fingerprint, model.fingerprint, certificate)
    return engine


def _require_same(name: str, found: str | None, certified: str | None, certificate: Path) -> None:
    if found != certified:
        raise JudgeError(
            f"{name} is not the one that {certificate} certifies: its SHA-256 is {found}, not "
            f"{certified}. Use the certified one, or certify this one."
        )
