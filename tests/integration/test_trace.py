"""WINEDEBUG=+nvcuda and warn+nvcuda, and the timeline."""

import json
import re
import subprocess

import pytest

TRACE, WARN = "-all,+nvcuda", "-all,warn+nvcuda"


def count_with_awk(log):
    command = "awk '{print $1}' | awk -F: '{print $4}' | sort | uniq -c"
    rows = subprocess.run(command, shell=True, input=log, text=True, capture_output=True, check=True).stdout
    return {row.split()[1]: int(row.split()[0]) for row in rows.splitlines() if len(row.split()) == 2}


def test_nothing_is_printed_by_default(probe):
    # Wine's staging builds greet on the winediag channel.
    assert not re.search("fixme:|err:|nvcuda", probe("calls", WINEDEBUG="-winediag").stderr)


def test_awk_counts_each_call_once(probe):
    counts = count_with_awk(probe("calls", WINEDEBUG=TRACE).stderr)
    once = "cuInit cuDriverGetVersion cuDeviceGetName cuDevicePrimaryCtxRetain cuCtxSetCurrent cuMemAlloc_v2"
    once += " cuMemsetD8_v2 cuDeviceGet cuModuleLoad cuParamSetf cuMemFree_v2"
    assert {name: n for name, n in counts.items() if name.startswith("cu")} == {
        **dict.fromkeys(once.split(), 1),
        "cuDeviceGetAttribute": 5,
    }


def test_arguments_outputs_and_results_are_readable(probe):
    run = probe("calls", WINEDEBUG=TRACE)
    block = int(run.shown["block"], 16)
    for expected in (
        ", bytesize=8000000000)",
        f"ret cuMemAlloc_v2 = CUDA_SUCCESS, *dptr={block:#x}",
        f"trace:nvcuda:cuMemsetD8_v2 (dstDevice={block + 5000000000:#x}, uc=241, N=3)",
        "attrib=CU_DEVICE_ATTRIBUTE_WARP_SIZE, dev=0)",
        "ret cuDeviceGetAttribute = CUDA_SUCCESS, *pi=32",
        "ordinal=-7)",
        "ret cuDeviceGet = CUDA_ERROR_INVALID_DEVICE\n",
        r'fname="C:\\two\x0alines \"\xe9\".ptx")',
        "offset=4, value=-1.5)",
    ):
        assert expected in run.stderr


def test_a_call_that_never_returns_is_seen(probe):
    entry = "trace:nvcuda:cuCtxSynchronize ()\n"
    assert probe("never_returns", WINEDEBUG=TRACE, until=entry).stderr.endswith(entry)


def test_warn_shows_only_failures(probe):
    calls = [line for line in probe("calls", WINEDEBUG=WARN).log if ":nvcuda:cu" in line]
    assert [line.split()[0].split(":")[3] for line in calls] == ["cuDeviceGet", "cuModuleLoad", "cuParamSetf"]
    assert calls[0].endswith("ordinal=-7) = CUDA_ERROR_INVALID_DEVICE")
    assert probe("never_returns", WINEDEBUG=WARN, until="waiting").log == []


def test_lines_of_threads_never_mix(probe):
    lines = [line for line in probe("threads", 1000, WINEDEBUG=TRACE).stderr.splitlines() if "cu" in line]
    entry = r"trace:nvcuda:cuDriverGetVersion \(driverVersion=0x\w+\)"
    form = rf"[0-9a-f]{{4}}:({entry}|ret \w+ = CUDA_SUCCESS, \*\w+=\d+)"
    assert len(lines) == 16000
    assert all(re.fullmatch(form, line) for line in lines)


def test_the_runtime_is_traced_with_its_private_calls(probe, cudart):
    counts = count_with_awk(probe("runtime", cudart, WINEDEBUG=TRACE).stderr)
    assert counts["cuMemFree_v2"] == 2
    assert counts["table_c693336e_2"] and counts["table_d4082055_1"]


def test_the_timeline_has_each_call(probe, tmp_path):
    probe("calls", NVCUDA_TIMELINE=tmp_path)
    [path] = tmp_path.glob("probe-*.json")
    events = json.loads(path.read_text())
    assert [event["name"] for event in events].count("cuDeviceGetAttribute") == 5
    assert all(a["ts"] + a["dur"] <= b["ts"] + 0.002 for a, b in zip(events, events[1:]))
    assert next(event for event in events if event["name"] == "cuDeviceGet")["args"] == {
        "result": "CUDA_ERROR_INVALID_DEVICE"
    }


def test_the_timeline_is_whole_after_a_kill(probe, tmp_path):
    probe("never_returns", NVCUDA_TIMELINE=tmp_path, until="waiting")
    assert json.loads(next(tmp_path.iterdir()).read_text())[-1]["name"] == "cuStreamQuery"


def test_the_timeline_is_whole_after_a_kill_among_busy_threads(probe, tmp_path):
    for _ in range(3):
        probe("threads", 5000, "kill", NVCUDA_TIMELINE=tmp_path, status=9)
    for path in tmp_path.iterdir():
        assert len({event["tid"] for event in json.loads(path.read_text()) if "dur" in event}) == 8


def test_numbers_do_not_follow_the_programs_locale(probe, tmp_path):
    run = probe("german", NVCUDA_TIMELINE=tmp_path, WINEDEBUG=TRACE, NVCUDA_PINNED_LIMIT="1M")
    assert "value=-1.5)" in run.stderr and "of 1.5 MiB refused" in run.stderr
    assert all(event["dur"] >= 0 for event in json.loads(next(tmp_path.iterdir()).read_text()))


@pytest.mark.mock_driver
def test_the_timeline_stops_at_its_cap(probe, tmp_path):
    [line] = probe("threads", 110000, NVCUDA_TIMELINE=tmp_path).log
    assert "limit of 64 MiB" in line
    assert (63 << 20) < next(tmp_path.iterdir()).stat().st_size <= 64 << 20


def test_the_runtime_is_counted_and_charted(probe, cudart, tmp_path, build):
    probe("runtime", cudart, NVCUDA_STATS=tmp_path, NVCUDA_TIMELINE=tmp_path)
    assert "cuMemAlloc_v2" in {
        event["name"] for event in json.loads(next(tmp_path.glob("*.json")).read_text())
    }
    table = subprocess.check_output([build / "stage/nvcuda-setup", "stats", tmp_path], text=True)
    assert re.search(r"cuMemFree_v2 +2 +1 ", table) and "CUDA_ERROR_INVALID_VALUE" in table
