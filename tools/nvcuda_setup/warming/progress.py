"""How far warm is, and the time left: one line on a terminal, and a new one now and then in a log."""

from __future__ import annotations

import sys
import time

from ..inspection.report import duration
from ..inspection.verdict import SECONDS_PER_BYTE
from .pool import Pool

LOG_SECONDS = 10
# An image that loads so much faster than it would compile was in the cache, and says nothing of the speed.
CACHED_SPEEDUP = 20
PRIOR_BYTES = 1 << 20


def seconds_left(pool: Pool) -> float:
    measured = [
        (job.ptx_bytes, seconds)
        for job, seconds in pool.compiled
        if seconds * CACHED_SPEEDUP > job.ptx_bytes * SECONDS_PER_BYTE
    ]
    rate = (PRIOR_BYTES * SECONDS_PER_BYTE + sum(seconds for _, seconds in measured)) / (
        PRIOR_BYTES + sum(size for size, _ in measured)
    )
    left = [job.ptx_bytes * rate for job in pool.waiting]
    # One that is overdue is given a fifth more.
    left += (
        max(job.ptx_bytes * rate - worker.busy_seconds, worker.busy_seconds / 5)
        for worker, job in pool.running.items()
    )
    return max([sum(left) / max(1, len(pool.running)), *left])


class Progress:
    def __init__(self, total: int) -> None:
        self._total = total
        self._is_terminal = sys.stdout.isatty()
        self._next_line = 0.0

    def show(self, pool: Pool) -> None:
        if not pool.running or (not self._is_terminal and time.monotonic() < self._next_line):
            return
        self._next_line = time.monotonic() + LOG_SECONDS
        done = len(pool.compiled) + len(pool.failed)
        self.clear()
        left = duration(seconds_left(pool))
        text = f"{done} of {self._total} done, {len(pool.running)} compiling, about {left} left"
        print(text, end="" if self._is_terminal else "\n", flush=True)

    def clear(self) -> None:
        if self._is_terminal:
            print("\r\x1b[K", end="", flush=True)
