"""Runs the conformance tests under Wine's own winetest, on the mock driver. The report stays in a file."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator
from functools import partial

from harness.hosts import Run
from harness.judge import judge
from harness.report import Outcome
from harness.runner import Case, Hosts

from conformance.run import Driver, list_subtests

# winetest skips a native DLL.
BUILTIN = True


def judge_subtest(report: str, subtest: str) -> Outcome:
    name = f"nvcuda:{subtest}"
    found = re.search(rf"^{name} start .*?^{name}:\w+ done \((-?\d+)\)", report, re.MULTILINE | re.DOTALL)
    if not found:
        return Outcome(["the report has no result for it"])
    if "no CUDA device" in found[0]:
        return Outcome(["there is no CUDA device"])
    return judge(subtest, Run(int(found[1]), found[0], "", {}))


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    report_file = hosts.build / "testbin/winetest.report"
    report_file.write_text("")
    options = ("-c", "-o", f"Z:{report_file}", "nvcuda")
    run = hosts.wine.run(hosts.build / "testbin/winetest", *options, env=Driver(hosts.build).env, timeout=900)
    if run.status:
        yield Case("winetest", partial(Outcome, ["winetest failed"], log=str(run)))
    report = report_file.read_text(errors="replace")
    for subtest in list_subtests(hosts.wine, hosts.build / "testbin/nvcuda_test"):
        yield Case(subtest, partial(judge_subtest, report, subtest))
