"""nvml.dll: where it is found, what it converts, and what it does when something is missing."""

import json
import os
import re
import subprocess
from functools import partial

import pytest
from harness.files import replaced
from harness.stage import read_stats, skip_unless_built

NVSMI = r"C:\Program Files\NVIDIA Corporation\NVSMI\nvml.dll"
LONG, LONG_LONG = 2, 3


@pytest.fixture
def nvml(probe, build):
    skip_unless_built(build, "nvml")
    return partial(probe, program="nvml_probe")


@pytest.mark.parametrize("names", [["nvml.dll"], [NVSMI], [NVSMI, r"C:\Windows\System32\nvml.dll", NVSMI]])
def test_it_works_from_where_programs_look(nvml, names):
    run = nvml("start", *names)
    assert all(int(run.shown[f"count from {name}"]) > 0 for name in names)
    assert run.log == []


def test_with_no_linux_library_it_loads_and_gives_its_own_error(nvml, driver_env, tmp_path):
    (tmp_path / "libnvidia-ml.so.1").write_text("short")
    run = nvml("start", "nvml.dll", LD_LIBRARY_PATH=":".join([str(tmp_path), *driver_env.values()]))
    assert (run.shown["start"], run.shown["counting"]) == ("12", "1")
    assert run.shown["text"] == "NVML_ERROR_LIBRARY_NOT_FOUND"
    [line] = run.log
    assert "cannot load libnvidia-ml.so.1" in line and "file too short" in line


def test_it_needs_no_libcuda(nvml, driver_env, tmp_path):
    (tmp_path / "libcuda.so.1").write_text("short")
    run = nvml("start", "nvml.dll", LD_LIBRARY_PATH=":".join([str(tmp_path), *driver_env.values()]))
    assert (run.shown["counting"], run.log) == ("0", [])


def test_it_works_beside_a_foreign_nvcuda(nvml, installed, build):
    with replaced(installed.system32 / "nvcuda.dll", (build / "testbin/doctor/other.dll").read_bytes()):
        run = nvml("start", "nvml.dll")
    assert (run.shown["counting"], run.log) == ("0", [])


def test_beside_another_build_it_does_not_load(nvml, installed):
    dll = installed.system32 / "nvml.dll"
    with replaced(dll, re.sub(rb"(\d+\.\d+\.\d+-)[0-9a-f]{16}", rb"\1anotherinterface", dll.read_bytes())):
        run = nvml("load")
    assert run.shown["loaded"] == "0" and "anotherinterface" in run.log[0]


@pytest.mark.mock_driver
def test_longs_are_converted(nvml):
    assert nvml("longs").shown == {
        "start": "0",
        "mask of 1": "ffffffff aaaaaaaa",
        "mask of 3": "ffffffff ffffffff ffffffff aaaaaaaa",
        "mask of 5": "ffffffff ffffffff ffffffff f 0 aaaaaaaa",
        "flush": "4000000000000 1234 ffffffff",
        "small field": f"{LONG} 80000000",
        "large field": f"{LONG_LONG} 100000000",
        "samples up to bit 31": f"{LONG}",
        "samples up to bit 32": f"{LONG_LONG}",
    }


@pytest.mark.mock_driver
def test_cuda_processes_of_the_prefix_have_windows_ids_and_others_stay_apart(nvml, installed, build):
    command = [*installed.command(build / "testbin/nvml_probe"), "idle"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=installed.environment(), **pipes) as other:
        windows_id = int(other.stdout.readline())
        # The second id plays a Linux process that has the same number.
        run = nvml("processes", TEST_DRIVER_PROCESSES=f"{other.pid} {windows_id} 1")
    ids = [int(run.shown[f"id {index}"]) for index in range(4)]
    assert ids == [int(run.shown["own id"]), windows_id, other.pid, 1]
    assert all("nvml_probe.exe" in run.shown[f"name {index}"] for index in (0, 1))
    assert "nvml_probe.exe" not in run.shown["name 2"]


@pytest.mark.mock_driver
@pytest.mark.parametrize(
    ("options", "settings"),
    [([], {"TEST_DRIVER_HOST_IDS": "1"}), ([], {}), (["--mount-proc"], {})],
    ids=["host ids", "namespace ids with the host's proc", "namespace ids with its own proc"],
)
def test_processes_in_a_pid_namespace_have_windows_ids(nvml, installed, options, settings):
    user = ["--map-current-user"] if os.getuid() else []
    unshare = ["unshare", *user, "--pid", "--fork", "--kill-child", *options]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this user may not create a PID namespace")
    # The wineserver signals processes by their ids, so it must be in the namespace too.
    installed.stop()
    try:
        run = nvml("processes", launcher=[*unshare, "sh", "-c", '"$@"; exit', "sh"], **settings)
    finally:
        installed.boot()
    assert run.shown["id 0"] == run.shown["own id"] and "nvml_probe.exe" in run.shown["name 0"]


@pytest.mark.mock_driver
def test_the_private_table_can_be_called(nvml):
    run = nvml("table", WINEDEBUG="-all,+nvcuda")
    assert run.shown["count"] == "1" and "ret table_c4010203_1 = 0" in run.stderr


@pytest.mark.mock_driver
def test_a_fault_in_it_leaves_cuda_alone(nvml):
    run = nvml("fault", until="done")
    assert run.shown == {"start": "0", "result": "999", "later": "999", "CUDA": "0"}
    [line] = run.log
    assert "faulted in nvmlDeviceGetCount_v2" in line


def test_it_is_traced_counted_and_charted_in_the_files_of_the_process(nvml, build, tmp_path):
    run = nvml("start", "nvml.dll", WINEDEBUG="-all,+nvcuda", NVCUDA_STATS=tmp_path, NVCUDA_TIMELINE=tmp_path)
    assert "trace:nvcuda:nvmlErrorString (result=NVML_ERROR_LIBRARY_NOT_FOUND)" in run.stderr
    assert f'ret nvmlErrorString = "{run.shown["text"]}"' in run.stderr
    assert "ret nvmlDeviceGetCount_v2 = NVML_SUCCESS, *deviceCount=" in run.stderr
    [timeline] = tmp_path.glob("*.json")
    process = read_stats(build, tmp_path)
    called = {
        "nvmlInit_v2",
        "nvmlDeviceGetHandleByIndex_v2",
        "nvmlErrorString",
        "nvmlDeviceGetCount_v2",
        "nvmlShutdown",
    }
    assert {event["name"] for event in json.loads(timeline.read_text())} == called
    assert {function["name"] for function in process["functions"]} == called
