"""What pytests ask of a build's stage."""

import json
import subprocess

import pytest


def skip_unless_built(build, dll):
    if dll not in (build / "stage/DLLS").read_text().split():
        pytest.skip(f"{dll}.dll was not built, for lack of its headers")


def read_stats(build, folder):
    """Of the one process that wrote there."""
    stats = subprocess.check_output([build / "stage/nvcuda-setup", "stats", "--json", folder])
    [process] = json.loads(stats)["processes"]
    return process
