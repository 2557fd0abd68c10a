"""The generated echo test, and the list of exports."""

import re
import shutil
from pathlib import Path

import pytest
from harness.stage import skip_unless_built

TESTS = Path(__file__).parents[1]


def run_echo(installed, build, dll, folder):
    """The files beside the program win, and with them the Linux runtime of the prefix is out of the way."""
    own = build / "testbin/echo" / dll
    for path in (
        own / "echo.exe",
        build / "stage/x86_64-unix/nvbridge.so",
        *(build / "stage/native").iterdir(),
    ):
        if not (folder / path.name).exists():
            shutil.copy(path, folder)
    return installed.run(folder / "echo", "echo", env={"LD_LIBRARY_PATH": str(own)})


@pytest.mark.parametrize(
    ("dll", "fewest"),
    [("nvcuda", 550), ("nvml", 400), ("nvcudart_hybrid64", 400), ("nvcuvid", 15), ("nvencodeapi64", 25)],
)
def test_every_argument_arrives_whole(installed, build, tmp_path, dll, fewest):
    skip_unless_built(build, dll)
    run = run_echo(installed, build, dll, tmp_path)
    assert run.status == 0, run
    assert int(re.search(r"(\d+) tests executed", run.stdout)[1]) > fewest


def test_one_narrowed_size_fails_it(installed, build, tmp_path):
    shutil.copy(build / "testbin/echo/narrowed/nvcuda.dll", tmp_path)
    run = run_echo(installed, build, "nvcuda", tmp_path)
    assert run.status == 1
    assert "cuMemAlloc_v2: argument 1 changed on the way" in run.stdout


@pytest.mark.mock_driver
def test_the_exports_are_the_released_ones(build):
    exported = (build / "obj/generated/nvcuda/exports.def").read_text().partition("EXPORTS")[2].split()
    assert exported == (TESTS / "integration/exports.txt").read_text().split()


@pytest.mark.mock_driver
def test_the_manual_lists_the_refusals_of_the_policy(build):
    assert (TESTS.parent / "docs/refusals.md").read_text() == (
        build / "obj/generated/nvcuda/refusals.md"
    ).read_text()
