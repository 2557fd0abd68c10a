"""Judges the run of a program in winetest's form: by its own checks, and against its native build."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping

from .hosts import TIMED_OUT, Run
from .report import Outcome

# Child processes print one too.
SUMMARY = re.compile(r"(\d+) tests executed \(")
# A skip may start with the name of the part, and a colon.
SKIP_REASON = re.compile(r"Tests skipped: (?:.*?: )?(.*\S)")


def judge(side: str, run: Run) -> Outcome:
    counts = [int(count) for count in SUMMARY.findall(run.stdout)]
    reasons = SKIP_REASON.findall(run.stdout)
    outcome = Outcome(log=f"--- {side}, {str(run)[-6000:].rstrip()}\n")
    if run.status == TIMED_OUT:
        outcome.problems.append(f"{side} hung")
    elif run.status or "Test failed" in run.stdout:
        outcome.problems.append(f"{side} failed")
    elif not counts:
        outcome.problems.append(f"{side} did not reach the end of the test")
    elif any(counts) or run.observations:
        outcome.skipped_parts = reasons
        outcome.remark = f"{sum(counts)} checks, {len(run.observations)} observations, {len(reasons)} skipped"
    elif reasons:
        outcome.skips = reasons
    else:
        outcome.problems.append(f"{side} checked nothing")
    return outcome


def differences(expected: Mapping[str, str], got: Mapping[str, str], tolerance: float = 0) -> list[str]:
    """With a tolerance, the observations are numbers that may be that far apart."""

    def agree(left: str | None, right: str | None) -> bool:
        if tolerance and left and right and left != right:
            return math.isclose(float(left), float(right), abs_tol=tolerance)
        return left == right

    return [
        f"{key}: expected {expected.get(key)}, got {got.get(key)}"
        for key in {**expected, **got}
        if not agree(expected.get(key), got.get(key))
    ]
