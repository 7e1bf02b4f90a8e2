"""The libraries that one checker imports, at the versions with which it was exported."""

from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions, version

from pytest_judge.commands.export.imports import Imports, follow_imports
from pytest_judge.commands.serving import LIBRARIES
from pytest_judge.deciding.certificate import Certificate
from pytest_judge.deciding.pins import Engines, own_functions
from pytest_judge.models.entries import FunctionEntry

_ALWAYS = ("pytest_judge.checker", "pytest_judge.commands")
# What these load lazily is for measuring, for other commands and engines, or for getting a model.
_EAGER_ONLY = (
    "pytest_judge",
    "pytest_judge.commands.checking",
    "pytest_judge.commands.exporting",
    "pytest_judge.engines.opening",
    "pytest_judge.models.cache",
    "pytest_judge.models.fetch",
    "pytest_judge.support.sandbox.worker",
)


def our_libraries(certificate: Certificate, engines: Engines) -> set[str]:
    modules = [*_ALWAYS, *(type(engine).__module__ for engine in engines.values())]
    entries = (model.entry for model in certificate.models.values())
    functions = {each.function for each in entries if isinstance(each, FunctionEntry)}
    modules += map(_module, functions - own_functions(certificate).keys())
    return _distributions(follow_imports(modules, _EAGER_ONLY).libraries) | {
        name.replace("_", "-") for name in LIBRARIES
    }


def users_imports(certificate: Certificate) -> Imports:
    """With the libraries named as pip knows them."""
    found = follow_imports(map(_module, own_functions(certificate)), _EAGER_ONLY)
    return Imports(found.sources, _distributions(found.libraries))


def is_from_a_registry(library: str) -> bool:
    """If not, a registry may hold a stranger's package of that name."""
    found = distribution(library)
    return found.origin is None or (found.read_text("INSTALLER") or "").strip() == "conda"


def pinned(library: str) -> str:
    try:
        return f"{library}=={version(library).partition('+')[0]}"
    except PackageNotFoundError:  # exporting does not need the serve extra
        return library


def _module(function: str) -> str:
    return function.partition(":")[0]


def _distributions(modules: Iterable[str]) -> set[str]:
    known = packages_distributions()
    return {name.lower().replace("_", "-") for each in modules for name in known.get(each, ())}
