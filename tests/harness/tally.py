"""Counts results, and ends a run with the line that CI reads."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from .hosts import Run

SUMMARY = re.compile(
    r"(\d+) tests executed \(\d+ marked as todo, \d+ as flaky, \d+ failures?\), (\d+) skipped"
)


def differences(expected: Mapping[str, str], got: Mapping[str, str]) -> list[str]:
    return [
        f"{key}\n      expected {expected.get(key)}\n      got      {got.get(key)}"
        for key in {**expected, **got}
        if expected.get(key) != got.get(key)
    ]


@dataclass
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def record(self, title: str, problems: list[str], remark: str = "") -> None:
        print(f"{'FAIL' if problems else 'ok  '} {title}{remark}", flush=True)
        for problem in problems:
            print(f"    {problem}")
        self.failed += bool(problems)
        self.passed += not problems

    def record_run(self, title: str, run: Run, problems: list[str]) -> None:
        """For a program in winetest's form. Its child processes print summaries too."""
        summaries = SUMMARY.findall(run.stdout)
        if run.status or not summaries:
            problems = [str(run)[-6000:], *problems]
        checks, skips = (sum(int(summary[column]) for summary in summaries) for column in (0, 1))
        self.skipped += skips
        self.record(
            title, problems, f": {checks} checks, {len(run.observations)} observations, {skips} skipped"
        )
        for reason in sorted(
            {why.partition(": ")[2] or why for why in re.findall(r"skipped: (.*)", run.stdout)}
        ):
            print(f"         skipped: {reason.strip()}")

    def finish(self) -> int:
        print(f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped")
        return 1 if self.failed or not self.passed else 0
