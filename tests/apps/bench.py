"""Times a test on Linux and under Wine."""

from __future__ import annotations

import argparse
import dataclasses
import re
import statistics
from collections.abc import Mapping
from functools import partial

from harness.report import Outcome
from harness.runner import Case

from apps.twins import Test, Twins, judge_whole

ROUNDS = 7


def bench(twins: Twins, test: Test, repeats: int) -> Outcome:
    """The sides take turns, so drift hits both. A first pass loads code, and is not counted."""
    test = dataclasses.replace(test, arguments=(str(repeats + 1),))
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(ROUNDS):
        for host, seconds in zip(twins.sides, times):
            run = twins.run(host, test)
            outcome = judge_whole(host, test, run)
            if outcome.problems or outcome.skips:
                return outcome
            seconds += map(float, re.findall(rf"^{test.name} ([\d.]+)$", run.stdout, re.MULTILINE)[1:])
    linux, wine = map(statistics.median, times)
    figures = f"Linux {linux:.4f} s, Wine {wine:.4f} s, ratio {wine / linux:.3f}"
    return Outcome(remark=f"{figures} (medians of {len(times[0])})")


def bench_cases(twins: Twins, tests: Mapping[str, Test], repeats: int) -> list[Case]:
    if twins.hosts.on_test_driver:
        raise argparse.ArgumentError(None, "--bench needs a GPU")
    return [Case(name, partial(bench, twins, test, repeats), alone=True) for name, test in tests.items()]
