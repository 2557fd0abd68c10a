"""Runs the jobs of some parts on some Wines, beside each other where they can share the GPU."""

from __future__ import annotations

import argparse
import itertools
import os
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from harness.command import NOTHING_TESTED, run_on_each_wine
from harness.hosts import INTERRUPTED, PREFIX_VARIABLE
from harness.options import test_options
from harness.report import Result
from harness.suites import SUITES

from .machine import Wine
from .parts import EACH, EACH_VERSION, FIRST, PARTS, Job
from .reasons import NO_DXVK, NO_PYTEST
from .results import Record


class Task(NamedTuple):
    part: str
    number: int
    wine: Wine

    @property
    def key(self) -> str:
        return f"{self.part}/{self.number}"

    @property
    def job(self) -> Job:
        return PARTS[self.part].jobs[self.number]

    @property
    def alone(self) -> bool:
        return PARTS[self.part].alone

    @property
    def obstacle(self) -> str | None:
        possible = [*self.job.obstacles, *([NO_PYTEST] if SUITES[self.job.suite].paths else [])]
        return next((reason for reason in possible if reason in self.wine.obstacles), None)


def plan(parts: Sequence[str], wines: Sequence[Wine]) -> list[Task]:
    """In the order of the parts. The Wines that a job does not ask for come last."""
    in_turn, last = [], []
    for part in parts:
        for number, job in enumerate(PARTS[part].jobs):
            versions: set[str] = set()
            for task in (Task(part, number, wine) for wine in wines):
                is_new = task.wine.major_version not in versions
                is_due = {FIRST: not versions, EACH_VERSION: is_new, EACH: True}[job.wines]
                (in_turn if is_due else last).append(task)
                if not task.obstacle:
                    versions.add(task.wine.major_version)
    return in_turn + last


def words_for(args: argparse.Namespace, task: Task) -> list[str]:
    """The job's command line for tests/run."""
    job = task.job
    words = [f"--build={args.build}", f"--deps={args.deps}", f"--wine={task.wine.prefix.wine}"]
    if job.is_timed:
        words.append(f"--repeat={args.repeat}")
    words += ["--mock-driver" if args.mock else "--real-driver", *job.options.split()]
    if args.dxvk and (NO_DXVK in job.obstacles or job.suite == "external"):
        words.append(f"--dxvk={args.dxvk}")
    words += (f"--exclude={name}" for name in job.names(job.exclude))
    return words + job.names(" ".join(job.tests.values()))


def run_task(args: argparse.Namespace, task: Task) -> Iterator[Result]:
    # A new prefix takes seconds, so only the jobs that would disturb others in the Wine's own get one.
    changes_prefix = SUITES[task.job.suite].paths or task.job.suite == "graphics"
    prefix = "" if changes_prefix and not task.alone else str(task.wine.prefix.path)
    words = words_for(args, task)
    parsed = test_options().parse_intermixed_args(words)
    return run_on_each_wine(task.job.suite, parsed, words, **{PREFIX_VARIABLE: prefix})


def run_tasks(
    args: argparse.Namespace, tasks: Sequence[Task], keep: Callable[[Task, Record], None]
) -> Iterator[Result]:
    """Yields each test's result for the report, and hands over each task's record when it ends."""
    results: queue.SimpleQueue[Result | None] = queue.SimpleQueue()
    keeping, start = threading.Lock(), time.monotonic()

    def run(task: Task) -> None:
        try:
            if INTERRUPTED.is_set():
                return
            record, began, where = (
                Record.empty(task.job),
                time.monotonic(),
                f"[{task.key}, {task.wine.label}]",
            )
            for title, outcome in run_task(args, task):
                # What the interruption ends has not failed.
                if not INTERRUPTED.is_set() and outcome.problems != [NOTHING_TESTED]:
                    record.add(task.job, title.partition(" on ")[0], outcome)
                    results.put((f"{title} {where}", outcome))
            if INTERRUPTED.is_set():
                record.cut_short()
            with keeping:
                keep(task, record)
                print(
                    f"time {where} from {began - start:.0f} to {time.monotonic() - start:.0f} s", flush=True
                )
        finally:
            results.put(None)

    for alone, group in itertools.groupby(tasks, lambda task: task.alone):
        with ThreadPoolExecutor(1 if alone else len(os.sched_getaffinity(0))) as pool:
            running = [pool.submit(run, task) for task in group]
            for _ in running:
                yield from iter(results.get, None)
            for each in running:
                each.result()
