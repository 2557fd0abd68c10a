"""Runs real programs under Wine and on Linux, and compares their answers and times."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from functools import partial

from harness.report import Outcome
from harness.runner import Case, Hosts

from .comparison import Comparison, ProgramFailed, call_overhead_ns
from .inputs import inputs_of
from .recipes import Recipe, all_recipes
from .sides import LinuxSide, WineSide

ROUNDS = 3
JOBS = max(1, (os.cpu_count() or 1) // 2)


def check(recipe: Recipe, comparison: Comparison) -> Outcome:
    if missing := [name for name in inputs_of(recipe) if not (comparison.linux.deps / name).exists()]:
        return Outcome(skips=[f"{', '.join(missing)} was not fetched"])
    try:
        return recipe.compare(comparison) + comparison.timing(recipe.target)
    except ProgramFailed as failure:
        return Outcome(["the program failed"], log=str(failure))


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    overhead = call_overhead_ns(hosts, str(hosts.wine.path))
    for recipe in all_recipes():
        sides = LinuxSide(hosts, args.deps, recipe.labels), WineSide(hosts, args.deps, recipe.labels)
        comparison = Comparison(*sides, args.repeat or ROUNDS, overhead)
        yield Case(recipe.name, partial(check, recipe, comparison), alone=not recipe.shares_the_machine)
