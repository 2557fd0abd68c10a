"""Shows warm's progress: one updated line on a terminal, or a new line now and then in a log.

No time left is estimated, since one MiB of PTX may take twenty times as long as another.
"""

from __future__ import annotations

import sys
import time

from .pool import Pool

LOG_SECONDS = 10


class Progress:
    def __init__(self, total: int) -> None:
        self._total = total
        self._is_terminal = sys.stdout.isatty()
        self._began = time.monotonic()
        self._next_line = 0.0

    def show(self, pool: Pool) -> None:
        if not pool.running or (not self._is_terminal and time.monotonic() < self._next_line):
            return
        self._next_line = time.monotonic() + LOG_SECONDS
        done = len(pool.compiled) + len(pool.failed)
        self.clear()
        seconds = time.monotonic() - self._began
        text = f"{done} of {self._total} done, {len(pool.running)} compiling, {seconds:.0f} s so far"
        print(text, end="" if self._is_terminal else "\n", flush=True)

    def clear(self) -> None:
        if self._is_terminal:
            print("\r\x1b[K", end="", flush=True)
