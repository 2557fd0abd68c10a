"""`nvcuda-setup stats` on the files of real runs."""

import json
import lzma
import os
import re
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest
from doctor_support import run_setup
from harness.hosts import HANG_SECONDS

MIB = 1 << 20


def processes(build, folder):
    return json.loads(run_setup(build, "stats", folder, "--json").stdout or "{}").get("processes", [])


def wait_for(look):
    deadline = time.monotonic() + HANG_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture(scope="module")
def finished(build, installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stats") / "my stäts"
    run = installed.run(build / "testbin/doctor/stats_subject", env={"NVCUDA_STATS": str(folder)})
    assert run.status == 0, run
    (path,) = folder.iterdir()
    return path


def test_json_of_a_finished_run(build, finished):
    (process,) = processes(build, finished.parent)
    assert (process["program"], process["state"], process["open_calls"]) == ("stats_subject", "exited", [])
    assert process["file"] == f"stats_subject-{process['pid']}.stats"
    functions = {function["name"]: function for function in process["functions"]}
    counts = {name: (function["calls"], function["failures"]) for name, function in functions.items()}
    assert (counts["cuDeviceGet"], counts["cuInit"], counts["cuMemAlloc_v2"]) == ((21, 20), (2, 1), (2, 0))
    assert "cuLaunchKernel" not in counts
    assert 0 < functions["cuInit"]["seconds"] < 60
    assert (process["device_bytes"], process["device_peak_bytes"]) == (3 * MIB, 8 * MIB)
    assert (process["pinned_bytes"], process["pinned_peak_bytes"]) == (0, 2 * MIB)

    failures = process["last_failures"]
    assert process["failure_count"] == 21
    assert [(failure["function"], failure["result"], failure["result_name"]) for failure in failures] == [
        *[("cuDeviceGet", 101, "CUDA_ERROR_INVALID_DEVICE")] * 15,
        ("cuInit", 1, "CUDA_ERROR_INVALID_VALUE"),
    ]
    times = [
        time.time() - 600,
        process["start_time"],
        *(failure["time"] for failure in failures),
        time.time(),
    ]
    assert times == sorted(times)


def test_format_1_is_read(build, tmp_path):
    """Release 3cae783 wrote this file for stats_subject.exe. Never change it."""
    packed = Path(__file__).with_name("format-1.stats.xz")
    (tmp_path / "old.stats").write_bytes(lzma.decompress(packed.read_bytes()))
    (process,) = processes(build, tmp_path)
    calls = {function["name"]: function["calls"] for function in process["functions"]}
    assert (calls["cuDeviceGet"], calls["cuMemAlloc_v2"], len(calls)) == (21, 2, 8)
    assert (process["device_peak_bytes"], process["pinned_peak_bytes"]) == (8 * MIB, 2 * MIB)
    assert (process["state"], process["failure_count"]) == ("exited", 21)
    assert process["last_failures"][-1]["result_name"] == "CUDA_ERROR_INVALID_VALUE"


def test_table_of_one_file(build, finished):
    done = run_setup(build, "stats", finished)
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(r"^  cuDeviceGet +21 +20 ", done.stdout, re.MULTILINE)
    assert "8.0 MiB on the device, 2.0 MiB pinned" in done.stdout
    assert "Last failures (16 of 21)" in done.stdout
    assert done.stdout.endswith("cuInit: CUDA_ERROR_INVALID_VALUE (1)\n")


def test_during_a_hang_and_after_a_kill(build, installed, tmp_path):
    def stuck():
        for process in processes(build, tmp_path):
            for call in process["open_calls"]:
                if call["function"] == "cuStreamSynchronize" and (call["seconds"] or 0) > 0.3:
                    return process, call
        return None

    began = time.time()
    program = subprocess.Popen(
        [*installed.command(build / "testbin/doctor/stats_subject"), "hang"],
        env=installed.environment({"NVCUDA_STATS": str(tmp_path)}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        process, call = wait_for(stuck)
        assert process["state"] == "running"
        assert set(call) == {"thread", "function", "start_time", "seconds"}
        assert call["seconds"] < time.time() - began
        assert (
            f"{call['thread']:04x} has been in cuStreamSynchronize"
            in run_setup(build, "stats", tmp_path).stdout
        )
        os.kill(process["pid"], signal.SIGKILL)
    finally:
        program.kill()
        program.wait()
    (killed,) = wait_for(
        lambda: [found for found in processes(build, tmp_path) if found["state"] == "killed"]
    )
    assert killed["open_calls"] == [{**call, "seconds": None}]
    assert killed["functions"] == process["functions"]
    assert "was in cuStreamSynchronize" in run_setup(build, "stats", tmp_path).stdout


def patched(data, offset, layout, *values):
    field = struct.pack(layout, *values)
    return data[:offset] + field + data[offset + len(field) :]


def test_a_reused_process_id_is_not_running(build, finished, tmp_path):
    (tmp_path / "a.stats").write_bytes(patched(finished.read_bytes(), 28, "<2I", os.getpid(), 0))
    assert [(found["pid"], found["state"]) for found in processes(build, tmp_path)] == [
        (os.getpid(), "killed")
    ]


def test_each_bad_file_gets_one_message(build, finished, tmp_path):
    good = finished.read_bytes()
    bad = {
        "empty": (b"", "cut short"),
        "header": (good[:50], "cut short"),
        "half": (good[:-1], "cut short"),
        "counts": (patched(good, 12, "<I", 0xFFFFFFFF), "cut short"),
        "foreign": (b"mean=3\n" * 100, "not a stats file"),
        "newer": (patched(good, 8, "<I", 2), "format 2, from a newer release"),
        "rate": (patched(good, 48, "<Q", 0), "damaged"),
        "time": (patched(good, 56, "<d", float("nan")), "damaged"),
        "call": (patched(good, 96, "<I", 1 << 20), "damaged"),
    }
    for name, (content, _) in bad.items():
        (tmp_path / f"{name}.stats").write_bytes(content)
    os.mkfifo(tmp_path / "pipe.stats")
    (tmp_path / "good.stats").write_bytes(good)
    (tmp_path / "notes.txt").touch()

    done = run_setup(build, "stats", tmp_path, "--json")
    assert done.returncode == 1
    assert [process["file"] for process in json.loads(done.stdout)["processes"]] == ["good.stats"]
    assert done.stderr.count("\n") == len(bad) + 1
    for name, (_, cause) in {**bad, "pipe": (None, "not a regular file")}.items():
        assert re.search(rf"/{name}\.stats: .*{cause}", done.stderr), name


def test_control_characters_cannot_act(build, finished, tmp_path):
    content = finished.read_bytes().replace(b"cuInit\0", b"\x1b[2J\n\xff\0")
    (tmp_path / "a\x1b[1m\x9b\udcff.stats").write_bytes(content)
    (tmp_path / "b\x07.stats").touch()
    done = run_setup(build, "stats", tmp_path)
    assert "\\x1b[2J\\n" in done.stdout
    assert (done.stdout + done.stderr).replace("\n", "").isprintable()


@pytest.mark.parametrize(("name", "cause"), [("absent", "No such file"), (".", "has no *.stats file")])
def test_a_wrong_folder(build, tmp_path, name, cause):
    done = run_setup(build, "stats", name, cwd=tmp_path)
    assert (done.returncode, done.stdout, cause in done.stderr) == (1, "", True)
