"""The Wine that tools/fetch-wine unpacks, beside the system's."""

from pathlib import Path

import pytest
from harness.hosts import Prefix


def test_a_fetched_wine_starts_its_own_server(tmp_path):
    wine = Path(__file__).parents[2] / ".deps/wine-trixie/bin/wine"
    if not wine.exists():
        pytest.skip("Wine 10.0 has not been fetched")
    prefix = Prefix(str(wine), tmp_path / "prefix")
    try:
        run = prefix.run("cmd", "/c", "exit", "7")
    finally:
        prefix.stop()
    assert run.status == 7, run
