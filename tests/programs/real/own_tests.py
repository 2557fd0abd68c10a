"""A program's own tests. Each must pass, or fail on Linux too, or be skipped by the program itself."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Sequence

from harness.report import Outcome

from .comparison import Comparison, checked
from .sides import Side, Trial


def run_tests(side: Side, script: str, part: str, left_out: Sequence[str] = ()) -> Trial:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as names:
        print(*left_out, sep="\n", file=names, flush=True)
        return checked(side.script(script, names.name, *part.split()))


def compare_own_tests(script: str, part: str, comparison: Comparison) -> Outcome:
    trial = run_tests(comparison.wine, script, part)
    comparison.calls = sum(trial.calls.values())
    wine, output = trial.run.observations, str(trial.run)
    ran = {name: ending for name, ending in wine.items() if ending != "skipped"}
    endings = Counter(wine.values())
    # Linux need not repeat a pass, unless a test has failed: that may depend on the tests before it.
    left_out = [] if endings["failed"] else list(ran)
    linux = run_tests(comparison.linux, script, part, left_out).run.observations

    failed = [name for name, ending in wine.items() if ending == "failed"]
    problems = [f"{name} fails only under Wine" for name in failed if linux.get(name) != "failed"]
    lost = [name for name, ending in linux.items() if ending == "passed" and name not in ran]
    problems += (f"{name} did not run" for name in lost if name not in wine)
    return Outcome(
        problems if endings["passed"] else ["no test passes", *problems],
        skipped_parts=[f"{name}, which the program skips only on Windows" for name in lost],
        log=f"{output[:3000]}\n...\n{output[-3000:]}",  # a compiler's errors come first
        remark="{passed} tests pass, {failed} fail as on Linux, {skipped} skip".format_map(endings),
    )
