"""Runs the graphics tests on the X display in DISPLAY."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from functools import partial

from harness.judge import judge
from harness.report import Outcome
from harness.runner import Case, Hosts, run_suite, suite_options


def check(hosts: Hosts, subtest: str) -> Outcome:
    run = hosts.wine.run(hosts.build / "testbin/graphics", subtest, env={"TEST_DRIVER_DEVICES": "2"})
    return judge(hosts.wine.name, run)


def list_cases(_: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    for subtest in ("adapter", "opengl", "vulkan", "direct3d"):
        yield Case(subtest, partial(check, hosts, subtest))


if __name__ == "__main__":
    sys.exit(run_suite(suite_options(__doc__), list_cases))
