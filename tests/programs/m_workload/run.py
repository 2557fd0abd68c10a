"""Run the work that WarpEM's M.exe gives CUDA. Other Wine programs must not pin host memory meanwhile."""

from __future__ import annotations

import argparse
import os
from functools import partial

from harness.runner import Case, Hosts

from programs.apps.bench import bench_cases
from programs.apps.comparison import Comparison, Test
from programs.m_workload.memory_limit import memory_limit
from programs.m_workload.scenarios import GIB, VARIABLE, scenarios

RUNTIME = {"CUDART": "cudart-11.8"}
STEPS = {
    "regions": Test("m_workload", "regions", RUNTIME, ("1",)),
    "whole_copies": Test("m_workload", "whole_copies", RUNTIME, ("1",)),
    "refine": Test("m_workload", "refine", {**RUNTIME, "CUFFT": "cufft"}, ("1",)),
}
TITLES = {"regions": "M: regions", "refine": "M: refinement"}
ON_THE_MOCK_DRIVER = ["small_budget", "default_budget", "budget_off", "regions"]


def list_cases(args: argparse.Namespace, hosts: Hosts) -> list[Case]:
    os.environ.pop(VARIABLE, None)
    comparison = Comparison(hosts, args.deps)
    if args.bench:
        return bench_cases(comparison, {name: STEPS[name] for name in TITLES}, TITLES, args.repeat)
    cases = [
        Case(name, partial(scenario.check, comparison))
        for name, scenario in scenarios(memory_limit(), args.safety_stop and args.safety_stop * GIB).items()
    ]
    cases += (Case(name, partial(comparison.compare, step, together=False)) for name, step in STEPS.items())
    return [case for case in cases if case.name in ON_THE_MOCK_DRIVER or not hosts.on_mock_driver]
