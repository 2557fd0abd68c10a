"""tests/qualify: runs the tests and benchmarks that need a GPU, beside Linux, and writes the status page.

Parts that are run one at a time, or on other Wines, add to the same page."""

from __future__ import annotations

import argparse
import contextlib
import os
import signal
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from harness.command import end_suites
from harness.figures import ROUNDS
from harness.hosts import scratch_prefix
from harness.options import TOP, chosen_wines, full_path, host_options, positive
from harness.report import report
from harness.runner import select_mock_driver
from programs.real.sides import install_microsofts_ucrt

from .machine import Wine, describe_machine, describe_wine, find_wine
from .page import status_page
from .parts import PARTS
from .reasons import OUT_OF_TIME
from .results import Record, Results, load_results, replace_file
from .schedule import Task, plan, run_tasks


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = host_options(__doc__, mock=False)
    parser.epilog = "parts (* has the GPU to itself):\n" + "\n".join(
        f"  {name + '*' * part.alone:20}{part.about}" for name, part in PARTS.items()
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help="the parts to run, in this order (default: all)")
    add("--dxvk", type=full_path, metavar="DIR", help="holds DXVK's 64-bit DLLs, and vkd3d-proton's if any")
    add("--time-limit", type=positive, metavar="SECONDS", help="stop then, and mark the rest as not run")
    add("--repeat", type=positive, default=ROUNDS, help="rounds of each benchmark (default: %(default)s)")
    add("--results", type=full_path, metavar="FILE", help="default: qualify.json in the build folder")
    add("--page", type=full_path, metavar="FILE", help="default: docs/status.md, but not for the mock driver")
    add("--fresh", action="store_true", help="drop the earlier results")
    args = parser.parse_intermixed_args(words)
    if unknown := [name for name in args.parts if name not in PARTS]:
        parser.error(f"{unknown[0]} is no part; there are: {' '.join(PARTS)}")
    if args.dxvk and not list(args.dxvk.glob("d3d11.dll*")):
        parser.error(f"{args.dxvk} has no d3d11.dll")
    if not (args.build / "testbin/COMMIT").exists():
        parser.error(
            f"{args.build} is no kit, nor a build folder in which make qualify has run; give --build"
        )
    args.results = args.results or args.build / ("qualify-mock.json" if args.mock else "qualify.json")
    args.page = args.page or (args.build / "status-mock.md" if args.mock else TOP / "docs/status.md")
    return args


def open_results(args: argparse.Namespace) -> Results:
    machine = describe_machine(args)
    try:
        return Results(machine) if args.fresh else load_results(args.results, machine)
    except ValueError as error:
        raise SystemExit(f"{error}. Give --fresh to drop them, or another --results.") from None


def start_wines(args: argparse.Namespace, stack: contextlib.ExitStack) -> list[Wine]:
    programs = dict.fromkeys(find_wine(args, name) for name in chosen_wines(args))
    env = select_mock_driver(args.build) if args.mock else {}
    starts = [scratch_prefix(program, args.build / "stage", env) for program in programs]
    with ThreadPoolExecutor() as pool:
        prefixes = list(pool.map(stack.enter_context, starts))
    for prefix in prefixes:  # later, the restart would end other jobs' programs
        install_microsofts_ucrt(prefix, args.deps)
    return [describe_wine(args, prefix) for prefix in prefixes]


def main(words: Sequence[str]) -> int:
    """Returns the exit status: 1 if a test failed, or if none passed."""
    args = parse(words)
    for number in (signal.SIGALRM, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: end_suites())
    signal.alarm(args.time_limit or 0)
    for name in [name for name in os.environ if name.startswith("NVCUDA_") and "_TEST_" not in name]:
        del os.environ[name]  # the page is of default settings
    os.environ["NVCUDA_DEPS"] = str(args.deps)
    results = open_results(args)

    def save() -> None:
        results.save(args.results)
        replace_file(args.page, status_page(results))

    def keep(task: Task, record: Record) -> None:
        results.put(task.wine.key, task.key, record)
        save()

    with contextlib.ExitStack() as stack:
        wines = start_wines(args, stack)
        for wine in wines:
            results.add_wine(wine.key, wine.label)
        tasks = plan(list(dict.fromkeys(args.parts or PARTS)), wines)
        for task in tasks:
            results.put(task.wine.key, task.key, Record.empty(task.job, task.obstacle or OUT_OF_TIME))
        save()
        status = report(run_tasks(args, [task for task in tasks if not task.obstacle], keep), {})
    print(f"The status page is {args.page}")
    return status
