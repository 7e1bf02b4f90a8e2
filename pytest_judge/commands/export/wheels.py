"""This very code as a wheel that depends on nothing, and so brings no pytest and no compiler."""

import base64
import hashlib
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import pytest_judge
from pytest_judge.support.files import packaged

_WHEEL = "Wheel-Version: 1.0\nGenerator: pytest-judge\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_SCRIPTS = "[console_scripts]\npytest-judge = pytest_judge.commands.export.program:main\n"


def write_wheel(folder: Path) -> str:
    """Gives its version, which no registry can have: the local part is a hash of the code."""
    files, own = _package_files(), distribution("pytest-judge")
    code = hashlib.sha256(_record(files).encode()).hexdigest()[:12]
    version = f"{own.version.partition('+')[0]}+export.h{code}"
    name = f"pytest_judge-{version}"
    described = {
        "METADATA": f"Metadata-Version: 2.4\nName: pytest-judge\nVersion: {version}\n"
        f"Requires-Python: {own.metadata['Requires-Python']}\n",
        "WHEEL": _WHEEL,
        "entry_points.txt": _SCRIPTS,
        "licenses/LICENSE": own.read_text("licenses/LICENSE") or "",
    }
    files |= {f"{name}.dist-info/{file}": text.encode() for file, text in described.items()}
    record = f"{name}.dist-info/RECORD"
    files[record] = f"{_record(files)}{record},,\n".encode()
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}-py3-none-any.whl", "w") as wheel:
        for file, content in files.items():
            wheel.writestr(zipfile.ZipInfo(file), content, zipfile.ZIP_DEFLATED)
    return version


def _package_files() -> dict[str, bytes]:
    package = Path(pytest_judge.__file__).parent
    roots = {"": package, "tasks": packaged("tasks"), "models.toml": packaged("models.toml")}
    return {
        Path(package.name, place, file.relative_to(root)).as_posix(): file.read_bytes()
        for place, root in roots.items()
        for file in sorted([root, *root.rglob("*")])
        if file.is_file() and file.suffix != ".pyc"
    }


def _record(files: dict[str, bytes]) -> str:
    return "".join(
        f"{file},sha256={_digest(content)},{len(content)}\n" for file, content in files.items()
    )


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
