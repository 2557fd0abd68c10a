"""Helpers for pytests that use the built product."""

import json
import subprocess
from pathlib import Path
from typing import Any

import pytest


def skip_unless_built(build: Path, dll: str) -> None:
    if dll not in (build / "stage/DLLS").read_text().split():
        pytest.skip(f"{dll}.dll was not built, for lack of its headers")


def read_stats(build: Path, folder: Path) -> Any:
    """The stats of the one process that wrote into the folder."""
    stats = subprocess.check_output([build / "stage/nvcuda-setup", "stats", "--json", folder])
    [process] = json.loads(stats)["processes"]
    return process
