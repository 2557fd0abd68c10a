"""The video libraries and OptiX: their logs and stats, and what they do when something is missing."""

import re
from functools import partial

import pytest
from harness.stage import read_stats, skip_unless_built

WORKING = {"caps": "0", "state": "-1", "version": "0", "instance": "0", "table": "0", "CUDA": "0"}
# For each, a conformance test and a function that it calls.
SAMPLES = [
    ("nvcuvid_test", "nvcuvid_decode", "cuvidDecodePicture"),
    ("nvencodeapi64_test", "nvenc_session", "nvEncOpenEncodeSessionEx"),
    ("nvoptix_test", "nvoptix_log", "optixDeviceContextSetLogCallback"),
]


@pytest.fixture
def media(probe, build):
    skip_unless_built(build, "nvcuvid")
    return partial(probe, program="media_probe")


def test_a_program_that_imports_them_all_runs(media):
    run = media("first_calls")
    assert (run.shown, run.log) == (WORKING, [])


@pytest.mark.mock_driver
@pytest.mark.parametrize(
    ("library", "errors"),
    [
        ("libnvcuvid.so.1", {"caps": "100"}),
        ("libnvidia-encode.so.1", {"version": "1", "instance": "1"}),
        ("libnvoptix.so.1", {"table": "7804"}),
    ],
)
def test_with_no_linux_library_each_gives_its_own_error(media, driver_env, tmp_path, library, errors):
    (tmp_path / library).write_text("short")
    run = media("first_calls", LD_LIBRARY_PATH=":".join([str(tmp_path), *driver_env.values()]))
    assert run.shown == WORKING | errors
    [line] = run.log
    assert f"cannot load {library}" in line and "file too short" in line


@pytest.mark.mock_driver
def test_with_no_linux_decoder_the_exports_of_nvjpeg_and_sdk_13_1_give_its_error(media, driver_env, tmp_path):
    (tmp_path / "libnvcuvid.so.1").write_text("short")
    run = media("optional_exports", LD_LIBRARY_PATH=":".join([str(tmp_path), *driver_env.values()]))
    assert list(run.shown.values()) == ["100"] * 4


@pytest.mark.mock_driver
def test_of_the_exports_that_linux_lacks_only_the_one_that_nvjpeg_calls_unchecked_stays(
    media, build, driver_env, tmp_path
):
    (tmp_path / "libnvcuvid.so.1").symlink_to(build / "testbin/driver/libnvidia-ml.so.1")
    run = media("optional_exports", LD_LIBRARY_PATH=":".join([str(tmp_path), *driver_env.values()]))
    assert list(run.shown.values()) == ["801", "-1", "-1", "-1"]
    [line] = run.log
    assert "__std_2U4S4U_X08" in line


def test_what_linux_cannot_serve_is_refused_with_a_line_each(media):
    run = media("windows_only")
    assert list(run.shown.values()) == ["801", "801", "801", "801", "0", "7800"]
    assert [re.search(r"(\w+) is not supported", line)[1] for line in run.log] == list(run.shown)


def test_a_direct3d_device_is_refused_with_one_line(media):
    [line] = media("nvenc_session", program="nvencodeapi64_test").log
    assert "nvEncOpenEncodeSessionEx is not supported" in line and "Direct3D" in line


@pytest.mark.mock_driver
def test_a_fault_closes_cuda_too_since_it_may_hold_its_locks(media):
    run = media("fault")
    assert run.shown == {"result": "999", "CUDA": "999", "text": "OPTIX_ERROR_UNKNOWN"}
    [line] = run.log
    assert "faulted in cuvidGetDecoderCaps" in line


@pytest.mark.parametrize(("program", "subtest", "function"), SAMPLES)
def test_each_is_traced_and_counted(media, build, tmp_path, program, subtest, function):
    run = media(subtest, program=program, WINEDEBUG="-all,+nvcuda", NVCUDA_STATS=tmp_path)
    counts = {row["name"]: row["calls"] for row in read_stats(build, tmp_path)["functions"]}
    assert (
        run.stderr.count(f"trace:nvcuda:{function} (")
        == run.stderr.count(f"ret {function} = ")
        == counts[function]
    )


def test_optix_errors_have_the_drivers_names(media):
    run = media("nvoptix_table", program="nvoptix_test", WINEDEBUG="-all,warn+nvcuda")
    assert "optixDeviceContextDestroy (0x0) = OPTIX_ERROR_INVALID_DEVICE_CONTEXT" in run.stderr


@pytest.mark.mock_driver
@pytest.mark.parametrize(
    ("abi", "slots", "launch"), [(22, 36, 28), (47, 38, 29), (68, 47, 38), (105, 52, 41), (118, 60, 49)]
)
def test_optix_slots_have_the_names_of_their_version(media, abi, slots, launch):
    assert "trace:nvcuda:optixLaunch (" in media("slot", abi, slots, launch, WINEDEBUG="-all,+nvcuda").stderr


@pytest.mark.mock_driver
def test_the_slots_of_an_unknown_optix_version_have_numbers(media):
    assert "trace:nvcuda:table_00000000_49 (" in media("slot", 130, 64, 49, WINEDEBUG="-all,+nvcuda").stderr


@pytest.mark.parametrize(("program", "subtest"), [sample[:2] for sample in SAMPLES])
def test_each_works_on_the_context_of_either_runtime(media, program, subtest, cudart, shims, linux_runtime):
    for runtime in (cudart, shims["13.5"]):
        assert "0 failures" in media(subtest, program=program, NVCUDA_TEST_CUDART=runtime).stdout
