"""Times a test on Linux and under Wine."""

from __future__ import annotations

import dataclasses
import re
import statistics
from collections.abc import Mapping
from functools import partial

from harness.report import Outcome
from harness.runner import Case

from programs.apps.comparison import Comparison, Test, judge_whole

ROUNDS = 7


def bench(comparison: Comparison, test: Test, repeats: int, target: float) -> Outcome:
    """The sides take turns, so drift hits both. A first pass loads code, and is not counted."""
    test = dataclasses.replace(test, arguments=(str(repeats + 1),))
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(ROUNDS):
        for host, seconds in zip(comparison.sides, times):
            run = comparison.run(host, test)
            outcome = judge_whole(host, test, run)
            if outcome.problems or outcome.skips:
                return outcome
            seconds += map(float, re.findall(rf"^{test.name} ([\d.]+)$", run.stdout, re.MULTILINE)[1:])
    linux, wine = map(statistics.median, times)
    figures = f"Linux {linux:.4f} s, Wine {wine:.4f} s, ratio {wine / linux:.3f}"
    missed = f"; TARGET MISSED: {target} times" if wine > target * linux else ""
    return Outcome(remark=f"{figures} (medians of {len(times[0])}){missed}")


def bench_cases(comparison: Comparison, tests: Mapping[str, Test], repeats: int, target: float) -> list[Case]:
    if comparison.hosts.on_mock_driver:
        raise SystemExit("--bench needs --real-driver")
    return [
        Case(name, partial(bench, comparison, test, repeats, target), alone=True)
        for name, test in tests.items()
    ]
