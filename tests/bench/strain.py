"""Growth and contention. Each measurement has its own process, and yields a title, a unit and a value."""

from __future__ import annotations

import contextlib
import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.debug_options import DEBUG_OPTIONS, debug_settings
from harness.hosts import Linux

from .servers import Server

Figures = Iterator[tuple[str, str, float]]
# The trace's lines would be most of the time, and have nothing to do with growth.
QUIET_OPTIONS = [option for option in DEBUG_OPTIONS if option not in ("trace", "all")]


class Strain:
    def __init__(self, host: Linux, program: Path) -> None:
        self.host, self.program = host, program

    @contextlib.contextmanager
    def server(self, options: Sequence[str] = (), launcher: Sequence[str] = ()) -> Iterator[Server]:
        with contextlib.ExitStack() as stack:
            env: dict[str, str] = {}
            for option in options:
                env |= stack.enter_context(debug_settings(option))
            yield stack.enter_context(contextlib.closing(Server(self.host, self.program, env, launcher)))

    def context_end(self) -> Figures:
        for remark, options in (("", []), (", with the debug options on", QUIET_OPTIONS)):
            with self.server(options) as server:
                server.time_ns("new_context", 1)
                server.time_ns("keep_pinned_blocks", 100_000)
                yield (
                    f"Ending a context with 100,000 pinned blocks{remark}",
                    "ms",
                    server.time_ns("end_context", 1) / 1e6,
                )

    def shared_core(self) -> Figures:
        one_core = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]
        with self.server(launcher=one_core) as server:
            server.time_ns("callback_and_wait", 10)
            with subprocess.Popen([*one_core, "sh", "-c", "while :; do :; done"]) as busy_loop:
                try:
                    time_ns = server.time_ns("queued_callback", 10_000)
                finally:
                    busy_loop.kill()
        yield "One of many queued callbacks, on a core shared with a busy loop", "µs", time_ns / 1e3

    def eight_threads(self) -> Figures:
        busy_share = min(8, len(os.sched_getaffinity(0))) / 8
        with self.server(["timeline"]) as server:
            server.time_ns("idle", 1)
            time_ns = server.time_ns("cheapest_on_8_threads", 50_000)
            yield "cuCtxGetCurrent on 8 threads, with NVCUDA_TIMELINE", "ns", time_ns * busy_share
        with self.server() as server:
            time_ns = server.time_ns("pin_on_8_threads", 5000)
            yield "Pin and unpin 64 bytes on 8 threads", "µs", time_ns * busy_share / 1e3

    def saved_modules(self) -> Figures:
        with self.server(["save"]) as server:
            total_ns = 0.0
            for more, so_far in ((1000, 1000), (9000, 10_000)):
                total_ns += server.time_ns("distinct_modules", more) * more
                yield f"Loading {so_far:,} modules, with NVCUDA_SAVE_TEMPS", "ms", total_ns / 1e6

    def idle_callback_threads(self) -> Figures:
        with self.server() as server:
            server.time_ns("blocked_callbacks", 8)
            time.sleep(2.5)
            yield "Threads, 2.5 s after 8 callbacks blocked at once", "count", server.thread_count()

    def measure(self) -> Figures:
        for part in (
            self.context_end,
            self.shared_core,
            self.eight_threads,
            self.saved_modules,
            self.idle_callback_threads,
        ):
            yield from part()
