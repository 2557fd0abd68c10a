"""Runs each group of Check tests under AddressSanitizer, and the queue's under ThreadSanitizer too."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.hosts import Linux, Run
from harness.report import Outcome
from harness.runner import Case


def run_unit(build: Path, sanitizer: str, *args: str, group: str = "") -> Run:
    env = {"CK_RUN_CASE": group, "TSAN_OPTIONS": "halt_on_error=1"}
    # The sanitizers of older compilers cannot start where the kernel randomizes many address bits.
    return Linux().run(build / f"obj/{sanitizer}/unit", *args, env=env, cwd=build, launcher=("setarch", "-R"))


def check(build: Path, sanitizer: str, group: str) -> Outcome:
    run = run_unit(build, sanitizer, group=group)
    count = re.search(r"Checks: (\d+)", run.stdout)
    return (
        Outcome(["it failed"], log=str(run))
        if run.status or not count
        else Outcome(remark=f"{count[1]} tests")
    )


def list_cases(args: argparse.Namespace) -> Iterator[Case]:
    listing = run_unit(args.build, "address", "--list")
    if listing.status:
        raise SystemExit(f"cannot list the unit tests, which `make unit-programs` builds: {listing}")
    for group in listing.stdout.split():
        yield Case(group, partial(check, args.build, "address", group))
    yield Case("queue", partial(check, args.build, "thread", "queue"), "under ThreadSanitizer")
