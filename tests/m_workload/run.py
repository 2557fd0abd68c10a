"""Run the work that WarpEM's M.exe gives CUDA. Other Wine programs must not pin host memory meanwhile."""

from __future__ import annotations

import argparse
import os
import sys
from functools import partial

from apps.bench import bench_cases
from apps.twins import Test, Twins, add_deps_option
from harness.runner import Case, Hosts, positive, run_suite, suite_options

from m_workload.memory_limit import memory_limit
from m_workload.scenarios import GIB, VARIABLE, scenarios

RUNTIME = {"CUDART": "cudart-11.8"}
STEPS = {
    "regions": Test("m_workload", "regions", RUNTIME, ("1",)),
    "whole_copies": Test("m_workload", "whole_copies", RUNTIME, ("1",)),
    "refine": Test("m_workload", "refine", {**RUNTIME, "CUFFT": "cufft"}, ("1",)),
}
ON_THE_TEST_DRIVER = ["small_budget", "default_budget", "budget_off", "regions"]


def list_cases(args: argparse.Namespace, hosts: Hosts) -> list[Case]:
    twins = Twins(hosts, args.deps)
    if args.bench:
        return bench_cases(twins, STEPS, args.repeats)
    cases = [
        Case(name, partial(scenario.check, twins))
        for name, scenario in scenarios(memory_limit(), args.safety_stop and args.safety_stop * GIB).items()
    ]
    cases += (Case(name, partial(twins.compare, step, together=False)) for name, step in STEPS.items())
    return [case for case in cases if case.name in ON_THE_TEST_DRIVER or not hosts.on_test_driver]


if __name__ == "__main__":
    parser = suite_options(__doc__)
    add_deps_option(parser)
    parser.add_argument(
        "--safety-stop",
        type=positive,
        metavar="GIB",
        help="where pinning with no budget ends (default and maximum: 60%% of RAM or of the cgroup's limit)",
    )
    parser.add_argument("--bench", action="store_true", help="time the compute steps on both sides")
    parser.add_argument("--repeats", type=positive, default=15, help="timed passes in a process of --bench")
    os.environ.pop(VARIABLE, None)
    sys.exit(run_suite(parser, list_cases))
