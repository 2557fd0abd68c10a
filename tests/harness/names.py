"""Chooses tests by name, in the same way for every kind of test."""

from __future__ import annotations

import re
from collections.abc import Sequence


class NoSuchTest(Exception):
    pass


def matches(pattern: str, name: str) -> bool:
    """The pattern may end before any slash, or before a pytest's [parameters]. Only * is special."""
    return bool(re.match(".*".join(map(re.escape, pattern.split("*"))) + r"($|[/\[])", name))


def suite_of(name: str) -> str:
    return name.partition("/")[0]


def choose(suite: str, cases: Sequence[str], names: Sequence[str], excluded: Sequence[str]) -> set[str]:
    """The cases of one suite that the command line asks for. Names of other suites do not count."""

    def matching(patterns: Sequence[str]) -> set[str]:
        found: set[str] = set()
        for pattern in (pattern for pattern in patterns if suite_of(pattern) == suite):
            if not (its_cases := {case for case in cases if matches(pattern, f"{suite}/{case}")}):
                known = " ".join(dict.fromkeys(map(suite_of, cases)))
                raise NoSuchTest(f"no test matches {pattern}; {suite} has: {known}")
            found |= its_cases
        return found

    return matching(names or [suite]) - matching(excluded)
