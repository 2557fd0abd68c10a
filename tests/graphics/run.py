"""Runs the graphics tests on the X display in DISPLAY."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.judge import judge
from harness.report import Outcome
from harness.runner import Case, Hosts, full_path, run_suite, suite_options


def check(hosts: Hosts, subtest: str, shim: Path | None) -> Outcome:
    env = {"TEST_DRIVER_DEVICES": "2", **({"NVCUDA_TEST_CUDART": str(shim)} if shim else {})}
    return judge(hosts.wine.name, hosts.wine.run(hosts.build / "testbin/graphics", subtest, env=env))


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    for subtest in ("adapter", "opengl", "vulkan", "direct3d"):
        yield Case(subtest, partial(check, hosts, subtest, args.shim))


if __name__ == "__main__":
    parser = suite_options(__doc__)
    parser.add_argument("--shim", type=full_path, help="NVIDIA's cudart64_13.dll, to test its functions too")
    sys.exit(run_suite(parser, list_cases))
