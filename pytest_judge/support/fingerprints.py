"""Hashes of users' functions, which change when their code does."""

import ast
import contextlib
import hashlib
import importlib
import importlib.util
import inspect
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from pytest_judge.support.functions import load_function

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def is_built_in(name: str) -> bool:
    return name.startswith("pytest_judge.")


def fingerprint(name: str) -> str | None:
    """Covers what a function names in the user's own modules, less comments and layout.

    None for one of ours, which a release may rewrite without changing what it does.
    """
    if is_built_in(name):
        return None
    home, _, attributes = name.partition(":")
    package = home.partition(".")[0]
    modules, names = {home: _parsed(home, package)}, set(attributes.split("."))
    used: dict[ast.stmt, str] = {}
    own = set(_defined(modules[home]))
    while new := {
        statement: module
        for module, statements in modules.items()
        for statement in statements
        if statement not in used and _may_matter(statement, names, own)
    }:
        used |= new
        for statement, module in new.items():
            names.update(_mentioned(statement))
            for other in set(_imported(statement, module)) - modules.keys():
                modules[other] = _parsed(other, package)
                own.update(_defined(modules[other]))
    code = (ast.unparse(each) for key in sorted(modules) for each in modules[key] if each in used)
    return hashlib.sha256("\n".join(code).encode()).hexdigest()


def module_fingerprint(name: str) -> str:
    """What checkers of format 1 hold: the hash of the whole source of the function's module."""
    home = inspect.getmodule(load_function(name))
    digest = hashlib.sha256()
    for module in dict.fromkeys([importlib.import_module(name.partition(":")[0]), home]):
        with contextlib.suppress(OSError, TypeError):  # a compiled module has no source
            digest.update(inspect.getsource(module).encode() if module else b"")
    return digest.hexdigest()


def _parsed(module: str, package: str) -> list[ast.stmt]:
    """A module's statements, without docstrings. None for a library's."""
    if not (source := _own_source(module, package)):
        return []
    tree = ast.parse(source.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, (ast.Module, *_DEFINITIONS)) and ast.get_docstring(node) is not None:
            del node.body[0]
    return tree.body


def _own_source(module: str, package: str) -> Path | None:
    top = module.partition(".")[0]
    # The top is looked at first, since finding a module imports its package.
    if top != package and (top == "pytest_judge" or is_installed(origin_of(top))):
        return None
    origin = origin_of(module)
    return origin if origin and origin.suffix == ".py" else None


def is_installed(origin: Path | None) -> bool:
    if origin is None:
        return False
    in_library = not {"site-packages", "dist-packages"}.isdisjoint(origin.parts)
    return in_library or origin.is_relative_to(sysconfig.get_path("stdlib"))


def origin_of(module: str) -> Path | None:
    with contextlib.suppress(ImportError, ValueError, AttributeError):
        if spec := importlib.util.find_spec(module):
            place = spec.origin or next(iter(spec.submodule_search_locations or ()), None)
            return Path(place) if place else None
    return None


def _may_matter(statement: ast.stmt, names: set[str], own: set[str]) -> bool:
    """`own` is what the user defined. Run on import, it may fill a table that the judge reads."""
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            decorators = {name for each in statement.decorator_list for name in _called(each)}
            return statement.name in names or bool(decorators & own)
        case ast.Expr(value=value) if not own.isdisjoint(_called(value)):
            return True
        case ast.Import() | ast.ImportFrom():
            bound = {(each.asname or each.name).partition(".")[0] for each in statement.names}
            return "*" in bound or not names.isdisjoint(bound)
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name in names
    return not names.isdisjoint(_mentioned(statement))


def _defined(statements: Iterable[ast.stmt]) -> Iterator[str]:
    return (each.name for each in statements if isinstance(each, _DEFINITIONS))


def _called(node: ast.expr) -> Iterator[str]:
    """The names in a call or a decorator, without its arguments."""
    match node:
        case ast.Call(func=inner):
            yield from _called(inner)
        case ast.Attribute(value=inner, attr=name):
            yield from (name, *_called(inner))
        case ast.Name(id=name):
            yield name


def _mentioned(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        for field in ("id", "attr", "name", "asname"):
            if isinstance(name := getattr(node, field, None), str):
                yield name


def _imported(statement: ast.stmt, module: str) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            relative = "." * node.level + (node.module or "")
            spec = importlib.util.find_spec(module)
            with contextlib.suppress(ImportError):
                base = importlib.util.resolve_name(relative, spec.parent if spec else None)
                yield from (base, *(f"{base}.{each.name}" for each in node.names))
