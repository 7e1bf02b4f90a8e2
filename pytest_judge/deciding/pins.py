"""Opens a certificate's judges, and refuses any that is not the one certified."""

import shlex
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pytest_judge.deciding.certificate import Certificate, CertifiedModel
from pytest_judge.deciding.probes import replay
from pytest_judge.engines.interface import Engine
from pytest_judge.engines.opening import open_engine
from pytest_judge.errors import JudgeError, unknown
from pytest_judge.models.entries import (
    FunctionEntry,
    ModelEntry,
    OnDisk,
    OnHub,
    ServerEntry,
    moved_to,
)
from pytest_judge.questions.framings import FRAMINGS
from pytest_judge.support.fingerprints import fingerprint, is_built_in, module_fingerprint
from pytest_judge.support.schemas import first_problem

type Engines = Mapping[str, Engine[Any]]


def open_certified(certificate: Certificate, path: Path, places: Mapping[str, str]) -> Engines:
    """`places` says where some of the models are now: in a file, or at a URL."""
    for name in places.keys() - certificate.models.keys():
        raise JudgeError(f"{path}: {unknown('model', name, certificate.models)}")
    if own_functions(certificate) and (folder := str(path.parent.absolute())) not in sys.path:
        sys.path.append(folder)  # where an export keeps their modules
    engines = {
        name: open_engine(located(model.entry, path, places.get(name)))
        for name, model in certificate.models.items()
    }
    for member in certificate.design.members:
        if not (engines[member.model].info.chats or FRAMINGS[member.framing].takes_pairs):
            raise JudgeError(f"{path}: {member.model} cannot be asked as {member.framing}.")
        entry = certificate.models[member.model].entry
        is_elsewhere = isinstance(entry, ServerEntry) and member.model in places
        if is_elsewhere and not certificate.probes.get(member.name):
            raise JudgeError(
                f"{path} has no probes for {member.model}, so nothing can vouch for another "
                f"server. Certify it again: {_command(certificate)}"
            )

    for name, model in certificate.models.items():
        if not isinstance(model.entry, FunctionEntry):
            _require_same(name, engines[name].info.fingerprint, model.fingerprint, path)
    hashed = module_fingerprint if certificate.format == 1 else fingerprint
    for name, certified in own_functions(certificate).items():
        _require_same(name, hashed(name), certified, path)

    unproven = [n for n, m in certificate.models.items() if _may_differ(certificate, m, engines[n])]
    if unproven:
        warnings.warn(
            f"{path} has no probes for {', '.join(unproven)}, which this release runs differently, "
            f"so its bounds may not hold. Certify it again: {_command(certificate)}",
            stacklevel=3,
        )
    return engines


def own_functions(certificate: Certificate) -> dict[str, str | None]:
    """The user's judges and graders, each with the hash that was certified."""
    functions = dict(certificate.graders)
    for model in certificate.models.values():
        if isinstance(model.entry, FunctionEntry):
            functions[model.entry.function] = model.fingerprint
    return {name: certified for name, certified in functions.items() if not is_built_in(name)}


def replay_probes(certificate: Certificate, engines: Engines) -> None:
    for member in certificate.design.members:
        engine, probes = engines[member.model], certificate.probes.get(member.name, ())
        if probes and (change := replay(engine, member, certificate.design.relation, probes)):
            then, now = certificate.models[member.model].engine, engine.info.engine
            cause = f" It was certified on {then}, and runs on {now}." if then != now else ""
            raise JudgeError(
                f"{member.model} is not the one that was certified: {change}.{cause} Restore it, "
                f"or certify again: {_command(certificate)}"
            )


def _may_differ(certificate: Certificate, model: CertifiedModel, engine: Engine[Any]) -> bool:
    entry = model.entry
    members = (member for member in certificate.design.members if member.model == entry.name)
    if all(certificate.probes.get(member.name) for member in members):
        return False
    is_baseline = isinstance(entry, FunctionEntry) and is_built_in(entry.function)
    return is_baseline or model.engine != engine.info.engine


def located(entry: ModelEntry, certificate: Path, place: str | None = None) -> ModelEntry:
    if place is None and isinstance(entry, OnDisk):
        written = certificate.parent / entry.path  # an export's is relative
        place = str(written if written.exists() else certificate.with_name(written.name))
    if place is None:
        return entry
    if isinstance(entry, ServerEntry):
        try:
            return ServerEntry.model_validate(entry.model_dump() | {"url": place})
        except ValidationError as error:
            raise JudgeError(f"{entry.name}: {first_problem(error, ServerEntry)[1]}") from None
    if not isinstance(entry, OnHub | OnDisk):
        raise JudgeError(f"{certificate}: {entry.name} has no file or URL. Leave it out of models.")
    if not Path(place).exists():
        raise JudgeError(
            f"{certificate}: there is no model file {place}. Put it there, or say where it is: "
            f"Checker.load(..., models={{{entry.name!r}: PATH}})."
        )
    return moved_to(entry, Path(place).absolute())


def _require_same(name: str, found: str | None, certified: str | None, certificate: Path) -> None:
    if found != certified:
        raise JudgeError(
            f"{name} is not the one that {certificate} certifies: its hash is {found}, not "
            f"{certified}. Use the certified one, or certify this one."
        )


def _command(certificate: Certificate) -> str:
    data, relation = certificate.data, certificate.design.relation
    words = ["pytest", "--judge-model", ",".join(certificate.models)]
    words += [f"--judge-data={data.name}"] * (data.source != "generated")
    words += ["--judge-columns", "label="] * (data.source == "mutated")
    words += ["--judge-relation", relation] * (relation != "same")
    return shlex.join([*words, "--judge-certify", certificate.promise])
