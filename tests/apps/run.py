"""Run NVIDIA's Windows runtimes and libraries under Wine, each beside the same release for Linux."""

from __future__ import annotations

import argparse
import dataclasses
import itertools
import os
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed

from harness.aids import add_aids_option

from apps.bench import bench
from apps.report import add_name_options, choose, report
from apps.twins import Test, add_twin_options, open_twins

RUNTIMES = ["cudart-11.8", "cudart-12.0", "cudart-12.4", "cudart-12.9"]
RUNTIME_TESTS = [
    "start",
    "properties",
    "large_allocation",
    "pinned",
    "managed",
    "textures",
    "streams_and_events",
    "host_functions",
    "graphs",
    "ipc",
    "thread_exit",
    "reset",
    "per_thread_streams",
]
NEED_A_QUIET_GPU = {"large_allocation"}
ON_THE_TEST_DRIVER = ["cudart-11.8-start", "cudart-12.9-start"]

# The slowest come first, so that the others run meanwhile.
CASES = {
    # Its host code comes from two compilers, and sums 20 single-precision leaves to at most 7.
    # The driver must first compile all of its PTX, which can take minutes.
    "xgboost": Test("apps", "xgboost", {"XGBOOST": "xgboost"}, tolerance=1e-5, timeout=900),
    "cublas": Test("apps", "cublas", {"CUDART": "cudart-12.0", "CUBLAS": "cublas"}),
    # Unlike 12.0, it loads its kernels as libraries, with an option that has no value.
    "cublas-12.4": Test("apps", "cublas", {"CUDART": "cudart-12.4", "CUBLAS": "cublas-12.4"}),
    "cufft": Test("apps", "cufft", {"CUDART": "cudart-12.4", "CUFFT": "cufft"}),
    "curand": Test("apps", "curand", {"CUDART": "cudart-11.8", "CURAND": "curand"}),
    "nvrtc": Test("apps", "nvrtc", {"CUDART": "cudart-11.8", "NVRTC": "nvrtc"}),
    "two_runtimes": Test("apps", "two_runtimes", {"CUDART": "cudart-11.8", "OTHER_CUDART": "cudart-12.9"}),
    **{
        f"{runtime}-{name}": Test("apps", name, {"CUDART": runtime})
        for runtime in RUNTIMES
        for name in RUNTIME_TESTS
    },
}


BENCHMARKS = {name: dataclasses.replace(CASES[name], name=f"{name}_speed") for name in ("cufft", "cublas")}
TIMED_PASSES = 9


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_twin_options(parser)
    add_name_options(parser)
    add_aids_option(parser)
    parser.add_argument("--jobs", type=int, default=min(4, os.cpu_count() or 1), help="cases to run at once")
    parser.add_argument("--bench", action="store_true", help="time cuFFT and cuBLAS on both sides")
    args = parser.parse_args()
    if args.bench:
        with open_twins(args) as twins:
            if not twins.native:
                parser.error("--bench needs a GPU")
            chosen = choose(parser, args, BENCHMARKS)
            return report(
                (name, bench(twins, twins.native, BENCHMARKS[name], TIMED_PASSES)) for name in chosen
            )
    names = choose(parser, args, ON_THE_TEST_DRIVER if args.test_driver else CASES)
    alone = [name for name in names if CASES[name].name in NEED_A_QUIET_GPU]

    with open_twins(args) as twins, ThreadPoolExecutor(args.jobs) as pool:
        quiet = [(name, twins.compare(CASES[name], together=False, aids=args.aids)) for name in alone]
        running = {
            pool.submit(twins.compare, CASES[name], aids=args.aids): name
            for name in names
            if name not in alone
        }
        return report(itertools.chain(quiet, ((running[job], job.result()) for job in as_completed(running))))


if __name__ == "__main__":
    sys.exit(main())
