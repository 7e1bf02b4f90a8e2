"""The other programs that tests run."""

import os
import shutil

import pytest


def program(name, package):
    """Skips the test without it, except in CI, where a skip would hide a broken set-up."""
    if (path := shutil.which(name)) is None:
        give_up = pytest.fail if os.environ.get("REQUIRE_PROGRAMS") == "1" else pytest.skip
        give_up(f"{name} is not on PATH: install {package}")
    return path
