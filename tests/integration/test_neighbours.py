"""What our DLLs do to the rest of the process."""

from functools import partial

import pytest
from harness.stage import skip_unless_built


@pytest.fixture
def neighbours(probe):
    return partial(probe, program="neighbours")


@pytest.mark.parametrize(
    ("dll", "library", "start"),
    [("nvcuda", "libcuda.so.1", "cuInit"), ("nvml", "libnvidia-ml.so.1", "nvmlInit_v2")],
)
def test_a_dll_opens_its_own_library_and_takes_signals_at_the_first_call(
    neighbours, build, dll, library, start
):
    skip_unless_built(build, dll)
    shown = neighbours("load", f"{dll}.dll", start).shown
    assert (shown["loaded"], shown["result"]) == (f"0 signals, stdout 1, {library}", "0")
    assert shown["called"].startswith("8 signals, stdout 1,")


@pytest.mark.parametrize("dll", ["nvml", "nvcuvid", "nvencodeapi64", "nvoptix"])
def test_the_other_dlls_load_when_nvcuda_is_disabled(neighbours, installed, build, dll):
    skip_unless_built(build, dll)
    run = neighbours("load", f"{dll}.dll", WINEDLLOVERRIDES=f"{installed.env['WINEDLLOVERRIDES']};nvcuda=")
    assert run.shown["loaded"].startswith("0 signals") and run.log == []


def test_a_callback_may_use_all_of_wines_unix_stack(neighbours):
    assert neighbours("deep_callback").shown == {"result": "0"}


@pytest.mark.mock_driver
def test_only_a_kernels_output_is_captured(installed, build, tmp_path):
    to_file = ("sh", "-c", 'exec "$@" >printed', "sh")
    installed.run(build / "testbin/neighbours", "print", launcher=to_file, cwd=tmp_path)
    assert (tmp_path / "printed").read_bytes() == b"kernel 1\r\nfrom another library\n"


@pytest.mark.mock_driver
def test_a_thread_that_is_suspended_in_the_driver_shows_its_windows_stack(neighbours):
    assert neighbours("suspend").shown == {"on its Windows stack": "1", "result": "0"}
