"""What some modules import, read from their source so that a rare branch counts too."""

import ast
import contextlib
import importlib.util
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pytest_judge.support.fingerprints import is_installed, origin_of

OURS = "pytest_judge"


@dataclass
class Imports:
    sources: dict[Path, Path] = field(default_factory=dict)  # the user's, by place on the path
    libraries: set[str] = field(default_factory=set)  # their top-level modules


def follow_imports(modules: Iterable[str], eager_only: Collection[str]) -> Imports:
    """The lazy imports of the modules in `eager_only` are left out."""
    found, waiting, seen = Imports(), list(modules), set()
    while waiting:
        if (module := waiting.pop()) in seen:
            continue
        seen.add(module)
        top = module.partition(".")[0]
        if top in sys.stdlib_module_names or not (origin := origin_of(top)):
            continue
        if top != OURS and is_installed(origin):
            found.libraries.add(top)
            continue
        waiting.append(module.rpartition(".")[0] or top)
        root = origin.parent.parent if origin.stem == "__init__" else origin.parent
        stem = Path(*module.split("."))
        for file in (stem / "__init__.py", stem.with_suffix(".py")):
            if (root / file).is_file():
                if top != OURS:
                    found.sources[file] = root / file
                package = ".".join(file.parent.parts)
                waiting += _imported(root / file, package, lazily=module not in eager_only)
                break
    return found


def _imported(source: Path, package: str, *, lazily: bool) -> Iterator[str]:
    for node in ast.walk(ast.parse(source.read_bytes())):
        if not isinstance(node, ast.Import | ast.ImportFrom) or (node.is_lazy and not lazily):
            continue
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
            continue
        with contextlib.suppress(ImportError):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{each.name}" for each in node.names)  # each may be a module
