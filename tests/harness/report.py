"""How a case went, and the lines that say so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields


@dataclass
class Outcome:
    problems: list[str] = field(default_factory=list)
    # Why the case did not run.
    skips: list[str] = field(default_factory=list)
    # Why a part of it did not.
    skipped_parts: list[str] = field(default_factory=list)
    # Printed on failure.
    log: str = ""
    # Printed on success.
    remark: str = ""

    def __add__(self, other: Outcome) -> Outcome:
        return Outcome(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))


def report(outcomes: Iterable[tuple[str, Outcome]]) -> int:
    """Prints each outcome as it comes, then the totals. Returns the exit status."""
    totals: Counter[str] = Counter()
    for title, outcome in outcomes:
        if outcome.problems:
            totals["failed"] += 1
            lines = [f"FAIL {title}", *outcome.problems, *outcome.log.splitlines()]
        elif outcome.skips:
            totals["skipped"] += 1
            lines = [f"SKIP {title}: {'; '.join(dict.fromkeys(outcome.skips))}"]
        else:
            totals["passed"] += 1
            totals["skipped"] += len(outcome.skipped_parts)
            lines = [f"ok   {title}{': ' if outcome.remark else ''}{outcome.remark}"]
            lines += (f"skipped: {reason}" for reason in dict.fromkeys(outcome.skipped_parts))
        print(*lines, sep="\n       ", flush=True)
    if not totals["passed"] and not totals["failed"]:
        print("Nothing was tested, so this is not a pass.")
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return 1 if totals["failed"] or not totals["passed"] else 0
