"""Run the work that WarpEM's M.exe gives CUDA. Other Wine programs must not pin host memory meanwhile."""

from __future__ import annotations

import argparse
import os
import sys

from apps.bench import bench
from apps.report import Outcome, add_name_options, choose, report
from apps.twins import Test, add_twin_options, open_twins

from m_workload.memory_limit import memory_limit
from m_workload.scenarios import GIB, VARIABLE, scenarios

RUNTIME = {"CUDART": "cudart-11.8"}
STEPS = {
    "regions": Test("m_workload", "regions", RUNTIME, ("1",)),
    "whole_copies": Test("m_workload", "whole_copies", RUNTIME, ("1",)),
    "refine": Test("m_workload", "refine", {**RUNTIME, "CUFFT": "cufft"}, ("1",)),
}
ON_THE_TEST_DRIVER = ["small_budget", "default_budget", "budget_off", "regions"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_twin_options(parser)
    add_name_options(parser)
    parser.add_argument(
        "--safety-stop",
        type=positive,
        metavar="GIB",
        help="where pinning with no budget ends (default and maximum: 60%% of RAM or of the cgroup's limit)",
    )
    parser.add_argument("--bench", action="store_true", help="time the compute steps on both sides")
    parser.add_argument("--repeats", type=positive, default=15, help="timed passes in a process of --bench")
    args = parser.parse_args()
    if args.bench and args.test_driver:
        parser.error("--bench needs a GPU")
    os.environ.pop(VARIABLE, None)
    memory_tests = scenarios(memory_limit(), args.safety_stop and args.safety_stop * GIB)
    on_a_gpu = [*STEPS] if args.bench else [*memory_tests, *STEPS]
    names = choose(parser, args, ON_THE_TEST_DRIVER if args.test_driver else on_a_gpu)

    with open_twins(args) as twins:

        def check(name: str) -> Outcome:
            if twins.native and name == "native_memory_test":
                return memory_tests[name].check(twins, twins.native)
            if name in memory_tests:
                return memory_tests[name].check(twins, twins.wine)
            if twins.native and args.bench:
                return bench(twins, twins.native, STEPS[name], args.repeats)
            return twins.compare(STEPS[name], together=False)

        return report((name, check(name)) for name in names)


if __name__ == "__main__":
    sys.exit(main())
