"""Hands the images to workers, largest first, within the job's CPUs and memory."""

from __future__ import annotations

import selectors
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from ..inspection.report import size
from ..inspection.verdict import Job
from .limits import Limits
from .worker import Worker

TICK_SECONDS = 0.2
STALL_SECONDS = 60


@dataclass
class Pool:
    environment: Mapping[str, str]
    limits: Limits
    time_limit: float
    on_failure: Callable[[Job, str], None]
    waiting: list[Job] = field(default_factory=list)
    running: dict[Worker, Job] = field(default_factory=dict)
    # The seconds that each finished job took.
    compiled: list[float] = field(default_factory=list)
    failed: list[Job] = field(default_factory=list)
    # The memory that a job was seen to use, if that is more than its estimate.
    _memory: dict[Job, int] = field(default_factory=dict)

    def run(self, jobs: Iterable[Job], on_tick: Callable[[Pool], None]) -> None:
        self._enqueue(jobs)
        observed = time.monotonic()
        try:
            self._dispatch([])
            while self.running:
                self._dispatch(self._collect())
                if (now := time.monotonic()) - observed >= TICK_SECONDS:
                    self._supervise(min(now - observed, 2 * TICK_SECONDS))
                    self._dispatch([])
                    observed = now
                    on_tick(self)
        finally:
            for worker in self.running:
                worker.end()

    def _enqueue(self, jobs: Iterable[Job]) -> None:
        self.waiting = sorted([*self.waiting, *jobs], key=lambda job: -job.ptx_bytes)

    def _memory_of(self, job: Job) -> int:
        return self._memory.get(job, job.memory)

    def _dispatch(self, free: list[Worker]) -> None:
        while self.waiting and len(self.running) < self.limits.cpus:
            taken = sum(
                max(self._memory_of(job), worker.resident_bytes) for worker, job in self.running.items()
            )
            # A job is always started if nothing else runs, since its estimate may be too high.
            if self.running and taken + self._memory_of(self.waiting[0]) > self.limits.memory:
                break
            job = self.waiting.pop(0)
            if worker := next((worker for worker in free if worker.gpu == job.gpu), None):
                free.remove(worker)
            worker = worker or Worker(job.gpu, self.environment)
            self.running[worker] = job
            worker.give(job)
        for worker in free:
            worker.end()

    def _collect(self) -> list[Worker]:
        """Returns the workers that are free again."""
        with selectors.PollSelector() as selector:
            for worker in self.running:
                selector.register(worker, selectors.EVENT_READ, worker)
            ready = [key.data for key, _ in selector.select(TICK_SECONDS)]
        free = []
        for worker in ready:
            if (reply := worker.read_reply()) is None:
                continue
            if "error" not in reply:
                del self.running[worker]
                self.compiled.append(time.monotonic() - worker.began)
                free.append(worker)
            elif "lacks_context" in reply and len(self.running) > 1:
                # The GPU is full, or takes one process at a time.
                self._postpone(worker)
                self.limits = self.limits._replace(cpus=len(self.running))
            else:
                self._fail(worker, reply["error"])
        return free

    def _supervise(self, seconds: float) -> None:
        for worker in list(self.running):
            worker.observe(seconds)
            if worker.idle_seconds >= STALL_SECONDS:
                self._fail(worker, f"it stalled, and used no CPU for {STALL_SECONDS} s")
            elif worker.busy_seconds >= self.time_limit:
                self._fail(
                    worker, f"it stalled, or takes more than the --time-limit of {self.time_limit:g} s"
                )
        while self.running and sum(worker.resident_bytes for worker in self.running) > self.limits.memory:
            for worker, job in self.running.items():
                self._memory[job] = max(self._memory_of(job), worker.resident_bytes)
            *others, newest = self.running
            if others:
                self._postpone(newest)
            else:
                self._fail(
                    newest,
                    f"it needs more than the {size(self.limits.memory)} of memory that is free for this job",
                )

    def _postpone(self, worker: Worker) -> None:
        worker.end()
        self._enqueue([self.running.pop(worker)])

    def _fail(self, worker: Worker, cause: str) -> None:
        worker.end()
        self.failed.append(self.running.pop(worker))
        self.on_failure(self.failed[-1], cause)
