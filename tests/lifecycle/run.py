"""Ends a process in each awkward situation, and checks that it neither hangs nor crashes."""

from __future__ import annotations

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness.hosts import Prefix, scratch_prefix
from harness.tally import Tally

STATUS = 42
ENDINGS = ("return", "ExitProcess", "TerminateProcess")
# Situation, ending, and what the plug-in must print. Beside killed threads it may lose its data.
CASES = [
    *((situation, ending, "") for situation in ("queued", "running", "busy") for ending in ENDINGS),
    *((situation, "return", "") for situation in ("exit_in_callback", "reloaded", "no_callback")),
    ("plugin", "return", "detached with its data"),
    ("plugin_unloaded", "return", "detached with its data"),
    ("plugin_and_running", "ExitProcess", "detached with"),
    ("plugin_and_busy", "ExitProcess", "detached with"),
    ("slow_detach", "return", "last call gave 0."),
]
ON_THE_TEST_DRIVER = [
    ("slow_detach_and_killed", "return", "last call gave 0."),
    ("lose_lock", "return", ""),
    ("lock_lost_and_destructor", "return", "last call gave 4."),
    ("burst", "return", ""),
]


def run_case(prefix: Prefix, program: Path, case: tuple[str, str, str]) -> str:
    situation, ending, output = case
    run = prefix.run(program, situation, ending)
    return "" if run.status == STATUS and output in run.stdout else str(run)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=Path.cwd())
    parser.add_argument("--wine", action="append", help="may be given several times (default: wine)")
    parser.add_argument("--test-driver", action="store_true")
    parser.add_argument("--repeat", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()

    tally = Tally()
    cases = CASES + ON_THE_TEST_DRIVER if args.test_driver else CASES
    if not args.test_driver:
        tally.skipped += len(ON_THE_TEST_DRIVER)
        print(
            "skipped, since only the test driver does that on demand:",
            *(case[0] for case in ON_THE_TEST_DRIVER),
        )
    env = {"LD_LIBRARY_PATH": str(args.build / "testbin/driver")} if args.test_driver else {}
    for wine in args.wine or ["wine"]:
        with scratch_prefix(wine, args.build / "stage", env) as prefix, ThreadPoolExecutor(args.jobs) as pool:
            attempt = partial(run_case, prefix, args.build / "testbin/lifecycle")
            runs = [[pool.submit(attempt, case) for _ in range(args.repeat)] for case in cases]
            for case, futures in zip(cases, runs):
                problems = [problem for future in futures if (problem := future.result())]
                remark = f": {args.repeat - len(problems)} of {args.repeat}"
                tally.record(f"{case[0]}, then {case[1]}, on {prefix.name}", problems[:3], remark)
    return tally.finish()


if __name__ == "__main__":
    sys.exit(main())
