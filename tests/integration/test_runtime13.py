"""NVIDIA's real shims and real Linux runtimes of CUDA 13, over our nvcudart_hybrid64.dll."""

import json
import re
import shutil
from functools import partial

import pytest
from harness.files import replaced
from harness.stage import read_stats

INSUFFICIENT_DRIVER, OUT_OF_MEMORY, INVALID_DEVICE, NOT_SUPPORTED = "35", "2", "101", "801"


@pytest.fixture
def run(probe, shim):
    return lambda scenario, **settings: probe(scenario, shim, program="runtime13", **settings)


@pytest.fixture
def newest(probe, shims, linux_runtime):
    return lambda scenario, **settings: probe(scenario, shims["13.5"], program="runtime13", **settings)


def test_several_shims_share_a_process_and_each_has_its_version(
    probe, shims, linux_runtime, cudart, tmp_path
):
    renamed = shutil.copy(shims["13.0"], tmp_path / "older.dll")
    done = probe("start", shims["13.5"], cudart, renamed, program="runtime13")
    assert (done.shown["version 0"], done.shown["version 2"]) == ("13050", "13000")
    assert (done.stdout.count("counting = 0"), done.log) == (3, [])


@pytest.mark.parametrize("channels", ["-all", "-all,+nvcuda"])
def test_callbacks_run_on_windows_threads(run, channels):
    assert run("callbacks", WINEDEBUG=channels).shown == {"calls": "3"}


def test_the_exit_is_clean_with_a_callback_under_way(run):
    assert run("exit_with_work", status=7).log == []


def test_the_budget_holds_and_shows_as_the_runtimes_own_error(run):
    done = run("budget", NVCUDA_PINNED_LIMIT="3M")
    refused = dict.fromkeys(["allocation", "last error", "registration", "driver"], OUT_OF_MEMORY)
    assert done.shown == {**refused, "after the reset": "0", "after the free": "0"}
    assert ["of 2.0 MiB refused" in line for line in done.log] == [True] * 3


def test_our_errors_are_last_errors_like_the_runtimes_own(run):
    done = run("own_errors")
    assert done.shown == {
        **dict.fromkeys(["refusal", "peek", "ours is later", "unknown"], NOT_SUPPORTED),
        **dict.fromkeys(["on another thread", "cleared", "cleared again"], "0"),
        "the runtime's is later": INVALID_DEVICE,
    }
    refusal, unknown = done.log
    assert "cudaGraphicsD3D9RegisterResource is not supported" in refusal and "number 1000" in unknown


def test_addresses_and_the_luid_are_ours_and_an_unknown_table_is_named(run):
    [line] = run("addresses").log
    assert "no private table 6e6f2073-7563-6820-7461-626c65000000" in line


@pytest.mark.mock_driver
def test_with_two_gpus_the_current_one_is_asked_for(newest):
    assert newest("devices", TEST_DRIVER_DEVICES=2).shown == {"device": "1"}


def test_a_fault_closes_the_driver_too(newest):
    done = newest("fault")
    [line] = done.log
    assert set(done.shown.values()) == {"999"} and "faulted in cudaGetDeviceCount" in line


def test_a_dropped_call_with_no_result_is_no_failure(newest, build, tmp_path):
    newest("fault", NVCUDA_STATS=tmp_path)
    failures = {each["name"]: each["failures"] for each in read_stats(build, tmp_path)["functions"]}
    assert (failures["cudaGetDevice"], failures["__cudaUnregisterFatBinary"]) == (1, 0)


def test_a_function_that_the_linux_runtime_lacks_is_named(newest, linux_runtime, older_linux_runtime):
    with replaced(linux_runtime, older_linux_runtime.read_bytes()):
        done = newest("newer_function")
        assert newest("callbacks").shown == {"calls": "3"}
    [line] = done.log
    assert done.shown == {"result": NOT_SUPPORTED, "last error": NOT_SUPPORTED}
    assert "libcudart.so.13 has no cudaFuncGetParamCount" in line and "--runtime" in line


def test_a_linux_runtime_that_does_not_load_is_named(newest, linux_runtime):
    with replaced(linux_runtime, b"short"):
        done = newest("start")
    [line] = done.log
    assert (done.shown["counting"], done.shown["name"]) == (
        INSUFFICIENT_DRIVER,
        "cudaErrorInsufficientDriver",
    )
    assert all(words in line for words in ("libcudart.so.13", "nvcuda-setup install", "file too short"))


@pytest.mark.mock_driver
def test_a_linux_runtime_whose_calls_cannot_be_converted_is_refused(newest, linux_runtime, build):
    with replaced(linux_runtime, (build / "testbin/driver/libnvidia-ptxjitcompiler.so.1").read_bytes()):
        done = newest("start", WINEDEBUG="-all")
    [line] = done.log
    assert done.shown["counting"] == INSUFFICIENT_DRIVER and "dlsym() cannot be replaced" in line


def test_a_missing_driver_is_named(newest, tmp_path):
    (tmp_path / "libcuda.so.1").write_text("short")
    done = newest("start", LD_LIBRARY_PATH=tmp_path)
    [line] = done.log
    assert done.shown["counting"] == INSUFFICIENT_DRIVER and "cannot load libcuda.so.1" in line


def test_the_programs_own_calls_are_traced_counted_and_charted(probe, shim, build, tmp_path):
    options = partial(probe, "runtime", shim, NVCUDA_STATS=tmp_path, NVCUDA_TIMELINE=tmp_path)
    log = options(WINEDEBUG="-all,+nvcuda").stderr
    assert re.search(
        r"cudaMalloc \(devPtr=0x\w+, size=8388608\)\n\w+:ret cudaMalloc = cudaSuccess, \*devPtr=0x", log
    )
    assert "cuMemAlloc" not in log
    [timeline] = tmp_path.glob("*.json")
    assert [event["name"] for event in json.loads(timeline.read_text())].count("cudaFree") == 2
    process = read_stats(build, tmp_path)
    assert (process["device_peak_bytes"], process["device_bytes"]) == (8 << 20, 0)
    assert [(each["function"], each["result_name"]) for each in process["last_failures"]] == [
        ("cudaFree", "cudaErrorInvalidValue")
    ]


def test_the_pointer_check_sees_its_blocks(probe, shim):
    [line] = probe("runtime", shim, NVCUDA_CHECK=1).log
    assert "was freed: the device block of 8388608 bytes" in line


def test_its_images_are_saved(probe, shim, images, tmp_path):
    done = probe("runtime", shim, images / "good.fatbin", NVCUDA_SAVE_TEMPS=tmp_path, NVCUDA_JIT="-O0")
    assert done.shown["cudaLaunchKernel"] == "0"
    assert (images / "good.fatbin").read_bytes() in [path.read_bytes() for path in tmp_path.glob("*.fatbin")]


@pytest.mark.gpu
def test_a_bad_image_is_explained(probe, shim, images):
    done = probe("runtime", shim, images / "foreign.fatbin", WINEDEBUG="-all,warn+nvcuda")
    assert done.shown["cudaLaunchKernel"] != "0" and "no code for this GPU" in done.stderr, done.stderr


@pytest.mark.mock_driver
def test_each_launch_goes_through_the_runtime_and_gets_a_context(newest, build, tmp_path):
    run = newest("launches", NVCUDA_STATS=tmp_path)
    assert re.findall(r"kernel (\d)", run.stdout) == ["0", "1", "2"] * 3
    calls = {row["name"]: row["calls"] for row in read_stats(build, tmp_path)["functions"]}
    assert calls["cudaLaunchKernel"] == 14 and "cuLaunchKernel" not in calls
