"""Choosing cases by name, and saying how they went."""

from __future__ import annotations

import argparse
import fnmatch
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field


@dataclass
class Outcome:
    problems: list[str] = field(default_factory=list)
    skips: list[str] = field(default_factory=list)
    # Printed on failure.
    log: str = ""
    # Printed on success.
    remark: str = ""

    def __add__(self, other: Outcome) -> Outcome:
        return Outcome(
            self.problems + other.problems,
            self.skips + other.skips,
            self.log + other.log,
            self.remark + other.remark,
        )


def add_name_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exclude", action="append", default=[], metavar="NAME", help="leave these cases out"
    )
    parser.add_argument("names", nargs="*", help="cases to run, with * as a wildcard (default: all)")


def choose(parser: argparse.ArgumentParser, args: argparse.Namespace, names: Collection[str]) -> list[str]:
    def matching(patterns: list[str]) -> set[str]:
        for pattern in patterns:
            if not fnmatch.filter(names, pattern):
                parser.error(f"no case matches {pattern}; there are: {' '.join(names)}")
        return {name for pattern in patterns for name in fnmatch.filter(names, pattern)}

    chosen = matching(args.names or ["*"]) - matching(args.exclude)
    return [name for name in names if name in chosen]


def report(outcomes: Iterable[tuple[str, Outcome]]) -> int:
    """Prints each outcome as it comes, then the totals. Returns the exit status."""
    totals: Counter[str] = Counter()
    for name, outcome in outcomes:
        if outcome.problems:
            verdict, detail = "FAIL", "\n".join([*outcome.problems, outcome.log])
        elif outcome.skips:
            verdict, detail = "SKIP", outcome.skips[0]
        else:
            verdict, detail = "PASS", outcome.remark
        totals[verdict] += 1
        print(f"{verdict} {name}{': ' if detail else ''}{detail}", flush=True)
    print(f"{totals['PASS']} passed, {totals['FAIL']} failed, {totals['SKIP']} skipped")
    return int(totals["FAIL"] > 0)
