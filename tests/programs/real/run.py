"""Runs real programs under Wine and on Linux, and compares their answers and times."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from functools import partial

from harness.figures import ROUNDS
from harness.report import Outcome
from harness.runner import Case, Hosts

from .comparison import Comparison, ProgramFailed
from .inputs import inputs_of
from .recipes import Recipe, all_recipes
from .sides import LinuxSide, WineSide, install_microsofts_ucrt

JOBS = max(1, (os.cpu_count() or 1) // 2)


def check(recipe: Recipe, comparison: Comparison, timed_rounds: int) -> Outcome:
    if missing := [name for name in inputs_of(recipe) if not (comparison.linux.deps / name).exists()]:
        return Outcome(skips=[f"{', '.join(missing)} was not fetched"])
    try:
        outcome = recipe.compare(comparison)
        if outcome.problems or outcome.skips:
            return outcome
        if not comparison.calls:
            return Outcome(["it made no call into our DLLs"])
        outcome.remark += f"; {comparison.calls:,} calls"
        return outcome + comparison.timing(*recipe.timed, timed_rounds) if timed_rounds else outcome
    except ProgramFailed as failure:
        return Outcome(["the program failed"], log=str(failure))


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    install_microsofts_ucrt(hosts.wine, args.deps)
    rounds = (args.repeat or ROUNDS) if args.bench else 0
    for recipe in all_recipes():
        if recipe.timed or not args.bench:
            sides = LinuxSide(hosts, args.deps, recipe.labels), WineSide(hosts, args.deps, recipe.labels)
            alone = args.bench or recipe.needs_a_quiet_gpu
            yield Case(recipe.name, partial(check, recipe, Comparison(*sides), rounds), alone=alone)
