"""The generated echo test."""

import re
import shutil

import pytest
from harness.stage import skip_unless_built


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
