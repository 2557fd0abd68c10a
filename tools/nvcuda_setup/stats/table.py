"""Lays out one process's call summary for reading."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from ..base.terminal import printable
from .reader import Process

MIB = 1 << 20


def render(process: Process) -> str:
    return "\n".join(map(printable, _lines(process)))


def _lines(process: Process) -> Iterator[str]:
    yield f"{process.program}, process {process.pid}: {process.state}"
    yield f"  Started {_clock(process.start_time)}"
    yield (
        f"  Peak memory: {process.device_peak_bytes / MIB:.1f} MiB on the device, "
        f"{process.pinned_peak_bytes / MIB:.1f} MiB pinned"
    )
    for call in process.open_calls:
        if call.seconds is None:
            yield f"  Thread {call.thread:04x} was in {call.function} since {_clock(call.start_time)}"
        else:
            yield f"  Thread {call.thread:04x} has been in {call.function} for {call.seconds:.1f} s"
    yield ""
    width = max(len(name) for name in ["Function", *(function.name for function in process.functions)])
    yield f"  {'Function':{width}} {'Calls':>12} {'Failures':>9} {'Total ms':>13} {'Mean us':>13}"
    for function in process.functions:
        yield (
            f"  {function.name:{width}} {function.calls:12} {function.failures:9} "
            f"{function.seconds * 1e3:13.3f} {function.seconds * 1e6 / function.calls:13.2f}"
        )
    if process.last_failures:
        yield ""
        yield f"  Last failures ({len(process.last_failures)} of {process.failure_count}), oldest first:"
    for failure in process.last_failures:
        yield (
            f"  {_clock(failure.time)}  thread {failure.thread:04x}  "
            f"{failure.function}: {failure.result_name} ({failure.result})"
        )


def _clock(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).isoformat(" ", "milliseconds")
