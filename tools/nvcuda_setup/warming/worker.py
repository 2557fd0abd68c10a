"""A process that compiles images for one kind of GPU. Unlike a thread, it can be killed."""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..inspection.machine import DRIVER_PROCESS, Gpu
from ..inspection.verdict import Job


class Worker:
    def __init__(self, gpu: Gpu, environment: Mapping[str, str]) -> None:
        self.gpu = gpu
        self._process = subprocess.Popen(
            DRIVER_PROCESS,
            env={**environment, "CUDA_VISIBLE_DEVICES": gpu.selector},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._cpu_ticks = 0
        self.began = time.monotonic()
        self.resident_bytes = 0
        # Summed from observe(), not from the clock, so that a suspended job does not seem stalled.
        self.busy_seconds = self.idle_seconds = 0.0

    def fileno(self) -> int:
        return self._replies.fileno()

    def give(self, job: Job) -> None:
        self.began, self.busy_seconds, self.idle_seconds = time.monotonic(), 0, 0
        with contextlib.suppress(BrokenPipeError):  # read_reply() then reports that the process ended
            request = [str(job.path), job.image.offset, job.image.size, job.is_image_file]
            self._requests.write(json.dumps(request).encode() + b"\n")

    def read_reply(self) -> dict[str, Any] | None:
        """The reply to a job. None for the process's first line, which describes the driver."""
        if not (line := self._replies.readline()):
            status = self._process.wait()
            return {
                "error": f"its process ended with {f'signal {-status}' if status < 0 else f'status {status}'}"
            }
        reply: dict[str, Any] = json.loads(line)
        if "gpus" not in reply:
            return reply
        self.began = time.monotonic()
        return None

    def observe(self, seconds: float) -> None:
        fields = Path(f"/proc/{self._process.pid}/stat").read_bytes().rpartition(b")")[2].split()
        ticks = int(fields[11]) + int(fields[12])
        self.busy_seconds += seconds
        self.idle_seconds = self.idle_seconds + seconds if ticks == self._cpu_ticks else 0
        self._cpu_ticks, self.resident_bytes = ticks, int(fields[21]) * os.sysconf("SC_PAGESIZE")

    def end(self) -> None:
        """Does not wait, since the kernel may take long to free a GPU's process."""
        self._process.kill()
        self._requests.close()
        self._replies.close()
