"""Runs the conformance tests under Wine's own winetest, on the test driver. The report stays in a file."""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

from conformance.run import test_driver
from harness.hosts import Run, scratch_prefix
from harness.tally import Tally


def subtest_run(report: str, subtest: str) -> Run | None:
    name = f"nvcuda:{subtest}"
    found = re.search(rf"^{name} start .*?^{name}:\w+ done \((-?\d+)\)", report, re.MULTILINE | re.DOTALL)
    return Run(int(found[1]), found[0], "", {}) if found else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--report", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--wine", default="wine")
    args = parser.parse_args()

    # winetest skips a native DLL, so nothing is installed: the new prefix picks up the builtin one.
    env = {**test_driver(args.build, None), "WINEDLLPATH": str(args.build / "stage")}
    args.report.write_text("")
    with scratch_prefix(args.wine, None, env) as prefix:
        subtests = prefix.run(args.build / "testbin/nvcuda_test", "--list").stdout.split()[3:]
        options = ("-c", "-o", f"Z:{args.report}", "nvcuda")
        runner = prefix.run(args.build / "testbin/winetest", *options, timeout=900)

    report, tally = args.report.read_text(errors="replace"), Tally()
    for subtest in subtests:
        if run := subtest_run(report, subtest):
            tally.record_run(subtest, run, ["there is no device"] if "no CUDA device" in run.stdout else [])
        else:
            tally.record(subtest, [f"{args.report} has no result for it"])
    tally.record(f"winetest on {prefix.name}", [str(runner)] if runner.status or not subtests else [])
    return tally.finish()


if __name__ == "__main__":
    sys.exit(main())
