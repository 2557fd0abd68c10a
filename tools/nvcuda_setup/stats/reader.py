"""Reads the file that the bridge keeps, in pe/debug/stats.c. The fields are the keys of `stats --json`."""

from __future__ import annotations

import os
import re
import struct
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..base.errors import SetupError
from ..base.processes import has_mapped

MAGIC = b"nvcstats"
VERSION = 1
SIGNATURE = struct.Struct("<8sI")
HEADER = struct.Struct("<12x7I2Qd4Q")
FAILURE = struct.Struct("<3I4xQ64s")
THREAD = struct.Struct("<2IQ")
FUNCTION = struct.Struct("<64s3Q")
LANE_COUNTER = struct.Struct("<2Q")
LANES = 8
YEAR_9000 = 221_845_392_000


@dataclass
class Function:
    name: str
    calls: int
    failures: int
    seconds: float


@dataclass
class Failure:
    time: float
    thread: int
    function: str
    result: int
    result_name: str


@dataclass
class OpenCall:
    thread: int
    function: str
    start_time: float
    seconds: float | None


@dataclass
class Process:
    file: str
    program: str
    pid: int
    windows_pid: int
    state: str
    start_time: float
    device_bytes: int
    device_peak_bytes: int
    pinned_bytes: int
    pinned_peak_bytes: int
    functions: list[Function]
    failure_count: int
    last_failures: list[Failure]
    open_calls: list[OpenCall]


class Header(NamedTuple):
    function_count: int
    thread_count: int
    ring_size: int
    windows_pid: int
    pid: int
    exited: int
    failures_seen: int
    start_ticks: int
    ticks_per_second: int
    start_time: float
    device_bytes: int
    device_peak: int
    pinned_bytes: int
    pinned_peak: int

    @property
    def threads_offset(self) -> int:
        return HEADER.size + self.ring_size * FAILURE.size

    @property
    def functions_offset(self) -> int:
        return self.threads_offset + self.thread_count * THREAD.size

    @property
    def lanes_offset(self) -> int:
        return self.functions_offset + self.function_count * FUNCTION.size

    @property
    def file_size(self) -> int:
        return self.lanes_offset + LANES * self.function_count * LANE_COUNTER.size

    def time_of(self, ticks: int) -> float:
        seconds = self.start_time + (ticks - self.start_ticks) / self.ticks_per_second
        if not 0 <= seconds < YEAR_9000:
            raise ValueError("an impossible time")
        return seconds


def read(path: Path) -> Process:
    if not path.is_file():
        raise SetupError("it is not a regular file")
    with path.open("rb", buffering=0) as file:
        header = _check_header(file.read(HEADER.size), os.fstat(file.fileno()).st_size)
        # Checked before the read, so that a process that exits meanwhile is not reported as killed.
        state = _state_unless_exited(header.pid, path)
        file.seek(0)
        data = file.read(header.file_size)
    try:
        return _parse(path, data, state)
    except (IndexError, ValueError, ZeroDivisionError):
        raise SetupError("it is damaged") from None


def _check_header(start: bytes, size: int) -> Header:
    if not MAGIC.startswith(start[: len(MAGIC)]):
        raise SetupError("it is not a stats file of wine-nvcuda")
    if len(start) >= SIGNATURE.size and (version := SIGNATURE.unpack_from(start)[1]) != VERSION:
        newer = f"it has format {version}, from a newer release; use that release's nvcuda-setup"
        raise SetupError(newer if version > VERSION else "it is damaged")
    if len(start) < HEADER.size or size < (header := Header(*HEADER.unpack_from(start))).file_size:
        raise SetupError("it is cut short")
    return header


def _state_unless_exited(pid: int, path: Path) -> str:
    try:
        return "running" if has_mapped(pid, path) else "killed"
    except PermissionError:
        return "unknown"


def _parse(path: Path, data: bytes, state: str) -> Process:
    header = _check_header(data, len(data))
    if header.exited and state != "running":
        state = "exited"
    functions = _functions(header, data)
    names = [function.name for function in functions]
    return Process(
        file=path.name,
        program=re.sub(rf"-{header.pid}(-\d+)?$", "", path.stem),
        pid=header.pid,
        windows_pid=header.windows_pid,
        state=state,
        start_time=header.time_of(header.start_ticks),
        device_bytes=header.device_bytes,
        device_peak_bytes=header.device_peak,
        pinned_bytes=header.pinned_bytes,
        pinned_peak_bytes=header.pinned_peak,
        functions=sorted((used for used in functions if used.calls), key=lambda used: -used.seconds),
        failure_count=sum(function.failures for function in functions),
        last_failures=_last_failures(header, data, names),
        open_calls=_open_calls(header, data, names, is_running=state == "running"),
    )


def _functions(header: Header, data: bytes) -> list[Function]:
    rows = FUNCTION.iter_unpack(data[header.functions_offset : header.lanes_offset])
    functions = [
        Function(_text(name), calls, failures, ticks / header.ticks_per_second)
        for name, calls, failures, ticks in rows
    ]
    for index, (calls, ticks) in enumerate(LANE_COUNTER.iter_unpack(data[header.lanes_offset :])):
        functions[index % len(functions)].calls += calls
        functions[index % len(functions)].seconds += ticks / header.ticks_per_second
    return functions


def _last_failures(header: Header, data: bytes, names: list[str]) -> list[Failure]:
    ring = list(FAILURE.iter_unpack(data[HEADER.size : header.threads_offset]))
    oldest = header.failures_seen % header.ring_size
    return [
        Failure(header.time_of(ticks), thread, names[call], result, _text(result_name))
        for call, result, thread, ticks, result_name in ring[oldest:] + ring[:oldest]
        if ticks
    ]


def _open_calls(header: Header, data: bytes, names: list[str], is_running: bool) -> list[OpenCall]:
    calls = []
    for thread, call, ticks in THREAD.iter_unpack(data[header.threads_offset : header.functions_offset]):
        if thread and call and ticks:
            start = header.time_of(ticks)
            seconds = max(0.0, time.time() - start) if is_running else None
            calls.append(OpenCall(thread, names[call - 1], start, seconds))
    return sorted(calls, key=lambda call: call.start_time)


def _text(field: bytes) -> str:
    return field.partition(b"\0")[0].decode(errors="replace")
