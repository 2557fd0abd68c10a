"""Runs one program on both systems, and says how the times compare."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from bench.servers import Server
from harness.report import Outcome
from harness.runner import Hosts

from .sides import LinuxSide, Side, Trial, WineSide


class ProgramFailed(Exception):
    pass


def call_overhead_ns(hosts: Hosts, stats_folder: str) -> float:
    """What a call costs more than on Linux, on this machine and with the counting that the programs have."""
    times = []
    for host in (hosts.linux, hosts.wine):
        server = Server(host, hosts.build / "testbin/bench", {"NVCUDA_STATS": stats_folder})
        times.append(min(server.time_ns("cheapest", 200_000) for _ in range(3)))
        server.close()
    return times[1] - times[0]


def checked(trial: Trial) -> Trial:
    if trial.run.status:
        raise ProgramFailed(str(trial.run)[-4000:])
    return trial


@dataclass
class Comparison:
    linux: LinuxSide
    wine: WineSide
    rounds: int
    overhead_ns: float
    timed: list[tuple[Trial, Trial]] = field(default_factory=list)

    def once(self, start: Callable[[Side], Trial], together: bool = False) -> tuple[Trial, Trial]:
        with ThreadPoolExecutor(2 if together else 1) as pool:
            linux, wine = map(checked, pool.map(start, (self.linux, self.wine)))
        self.timed = [(linux, wine)]
        return linux, wine

    def in_turns(self, start: Callable[[Side], Trial]) -> tuple[Trial, Trial]:
        self.timed = [self.once(start) for _ in range(self.rounds)]
        return self.timed[-1]

    def medians(self, value: Callable[[Trial], float | None]) -> list[float]:
        return [statistics.median(value(pair[side]) or 0 for pair in self.timed) for side in (0, 1)]

    def timing(self, target: float | None = None) -> Outcome:
        linux, wine = self.medians(lambda trial: trial.seconds)
        linux_work, wine_work = self.medians(lambda trial: trial.work_seconds)
        calls = self.medians(lambda trial: sum(trial.calls.values()))[1]
        work = (
            f"the work takes {wine_work / linux_work:.3f} of Linux's {linux_work:.3g} s, "
            if linux_work
            else ""
        )
        whole = f"the whole run {wine / linux:.2f} of {linux:.3g} s"
        our_ms = calls * self.overhead_ns / 1e6
        ours = f"our {calls:,.0f} calls cause {our_ms:.2g} ms of its {wine - linux:+.2f} s"
        remark = f"; {work}{whole}; {ours}"
        if target and not (linux_work and wine_work):
            remark += "; TARGET NOT MEASURED: the program gave no time for its work"
        elif target and wine_work > target * linux_work:
            remark += f"; TARGET MISSED: the work should take at most {target:.3f} of Linux's time"
        return Outcome([] if calls else ["it made no call into our DLLs"], remark=remark)
