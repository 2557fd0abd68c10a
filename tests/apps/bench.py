"""Times a test on Linux and under Wine."""

from __future__ import annotations

import dataclasses
import re
import statistics

from harness.hosts import Linux

from apps.report import Outcome
from apps.twins import Test, Twins, judge

ROUNDS = 7


def bench(twins: Twins, native: Linux, test: Test, repeats: int) -> Outcome:
    """The sides take turns, so drift hits both. A first pass loads code, and is not counted."""
    test = dataclasses.replace(test, arguments=(str(repeats + 1),))
    outcome = Outcome()
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(ROUNDS):
        for host, seconds in zip((native, twins.wine), times):
            run = twins.run(host, test)
            outcome += judge(host, test, run)
            if outcome.problems or outcome.skips:
                return outcome
            seconds += map(float, re.findall(rf"^{test.name} ([\d.]+)$", run.stdout, re.MULTILINE)[1:])
    linux, wine = map(statistics.median, times)
    outcome.remark = f"Linux {linux:.4f} s, Wine {wine:.4f} s, ratio {wine / linux:.3f}"
    outcome.remark += f" (medians of {len(times[0])})"
    return outcome
