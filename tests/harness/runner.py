"""Runs a suite's cases on each Wine. A suite only lists them, and adds options of its own."""

from __future__ import annotations

import argparse
import contextlib
import fnmatch
import traceback
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from .hosts import Linux, Prefix, scratch_prefix
from .report import Outcome, report


@dataclass(frozen=True)
class Hosts:
    build: Path
    linux: Linux
    wine: Prefix
    on_test_driver: bool


@dataclass(frozen=True)
class Case:
    # What the command line chooses it by. Several cases may share one.
    name: str
    check: Callable[[], Outcome]
    detail: str = ""
    # Whether no other case may run meanwhile.
    alone: bool = False


def full_path(text: str) -> Path:
    return Path(text).resolve()


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def host_options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=full_path, default=Path.cwd(), help="holds stage/ and testbin/")
    parser.add_argument("--wine", action="append", help="may be given several times (default: wine)")
    parser.add_argument("--test-driver", action="store_true", help="use the test driver, not the GPU")
    return parser


def suite_options(description: str | None, jobs: int | None = None) -> argparse.ArgumentParser:
    """With a number of jobs, the suite's cases may run beside each other."""
    parser = host_options(description)
    parser.add_argument("--exclude", action="append", default=[], metavar="NAME", help="leave these out")
    parser.add_argument("names", nargs="*", help="cases to run, with * as a wildcard (default: all)")
    if jobs:
        parser.add_argument("--jobs", type=positive, help=f"cases to run at once (default: {jobs})")
    parser.set_defaults(jobs=jobs or 1)
    return parser


def select_test_driver(build: Path) -> dict[str, str]:
    return {"LD_LIBRARY_PATH": str(build / "testbin/driver")}


def each_wine(args: argparse.Namespace, builtin: bool = False) -> Generator[Hosts, None, None]:
    """Each has a scratch prefix, with our DLLs installed, or else found as builtin ones."""
    stage = args.build / "stage"
    env = select_test_driver(args.build) if args.test_driver else {}
    installed, found = (None, {"WINEDLLPATH": str(stage)}) if builtin else (stage, {})
    for wine in args.wine or ["wine"]:
        with scratch_prefix(wine, installed, {**env, **found}) as prefix:
            yield Hosts(args.build, Linux(env), prefix, args.test_driver)


def choose(cases: Sequence[Case], names: Sequence[str], excluded: Sequence[str]) -> list[Case]:
    known = dict.fromkeys(case.name for case in cases)

    def matching(patterns: Sequence[str]) -> set[str]:
        for pattern in patterns:
            if not fnmatch.filter(known, pattern):
                raise argparse.ArgumentError(None, f"no case matches {pattern}; there are: {' '.join(known)}")
        return {name for pattern in patterns for name in fnmatch.filter(known, pattern)}

    chosen = (matching(names) if names else set(known)) - matching(excluded)
    return [case for case in cases if case.name in chosen]


def attempt(case: Case) -> tuple[Case, Outcome]:
    try:
        return case, case.check()
    except Exception:
        return case, Outcome(problems=["the case raised an exception"], log=traceback.format_exc())


def run_cases(cases: Sequence[Case], jobs: int) -> Iterator[tuple[Case, Outcome]]:
    yield from (attempt(case) for case in cases if case.alone or jobs == 1)
    pool = ThreadPoolExecutor(jobs)
    try:
        running = [pool.submit(attempt, case) for case in cases if not case.alone and jobs > 1]
        yield from (job.result() for job in as_completed(running))
    finally:
        # After an interruption, stopping the prefix ends what is still running.
        pool.shutdown(wait=False, cancel_futures=True)


def run_suite(
    parser: argparse.ArgumentParser,
    list_cases: Callable[[argparse.Namespace, Hosts], Iterable[Case]],
    builtin: bool = False,
) -> int:
    """Returns the exit status. Listing the cases may raise ArgumentError."""
    args = parser.parse_args()
    with contextlib.closing(each_wine(args, builtin)) as wines:
        try:
            return report(
                (f"{case.name} on {hosts.wine.name}{', ' if case.detail else ''}{case.detail}", outcome)
                for hosts in wines
                for case, outcome in run_cases(
                    choose(list(list_cases(args, hosts)), args.names, args.exclude), args.jobs
                )
            )
        except argparse.ArgumentError as error:
            parser.error(str(error))
