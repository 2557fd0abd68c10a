"""Runs real programs under Wine and on Linux, and compares their answers and times."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator
from functools import partial

from apps.twins import add_deps_option
from harness.report import Outcome
from harness.runner import Case, Hosts, positive, run_suite, suite_options

from .inputs import inputs_of
from .recipes import Recipe, all_recipes
from .sides import LinuxSide, WineSide
from .twins import ProgramFailed, Twins, call_overhead_ns


def check(recipe: Recipe, twins: Twins) -> Outcome:
    if missing := [name for name in inputs_of(recipe) if not (twins.linux.deps / name).exists()]:
        return Outcome(skips=[f"{', '.join(missing)} was not fetched"])
    try:
        return recipe.compare(twins) + twins.timing()
    except ProgramFailed as failure:
        return Outcome(["the program failed"], log=str(failure))


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    overhead = call_overhead_ns(hosts, str(hosts.wine.path))
    for recipe in all_recipes():
        sides = LinuxSide(hosts, args.deps, recipe.labels), WineSide(hosts, args.deps, recipe.labels)
        twins = Twins(*sides, args.rounds, overhead)
        yield Case(recipe.name, partial(check, recipe, twins), alone=not recipe.shares_the_machine)


if __name__ == "__main__":
    parser = suite_options(__doc__, jobs=max(1, (os.cpu_count() or 1) // 2))
    add_deps_option(parser)
    parser.add_argument("--rounds", type=positive, default=3, help="of a timed program (default: 3)")
    sys.exit(run_suite(parser, list_cases))
