"""Runs one test of a program that is built for both Linux and Windows, and compares the two runs."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import math
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from harness.aids import aid_settings
from harness.hosts import HANG_SECONDS, TIMED_OUT, Linux, Prefix, Run, scratch_prefix

from apps.libraries import library_path
from apps.report import Outcome


@dataclass(frozen=True)
class Test:
    program: str
    name: str
    # The label in wheels.lock for each variable NVCUDA_TEST_<key> that the test reads.
    libraries: Mapping[str, str]
    arguments: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    timeout: float = HANG_SECONDS
    # How far apart two observed numbers may be. Without it, observations must be equal.
    tolerance: float = 0


def search_path(*entries: str | None) -> str:
    return os.pathsep.join(entry for entry in entries if entry)


def judge(host: Linux, test: Test, run: Run) -> Outcome:
    """What a run's own checks found."""
    outcome = Outcome(log=f"--- {host.name}: {test.program} {test.name}, {run}".rstrip() + "\n")
    if run.status == TIMED_OUT:
        outcome.problems.append(f"{host.name} timed out after {test.timeout:g} s")
    elif run.status or "Test failed" in run.stdout:
        outcome.problems.append(f"{host.name} failed")
    elif not re.search(rf":{test.name}: [1-9]\d* tests executed", run.stdout):
        outcome.problems.append(f"{host.name} did not reach the end of the test")
    outcome.skips += re.findall(r"Tests skipped: (.*)", run.stdout)
    return outcome


def differences(native: Mapping[str, str], wine: Mapping[str, str], tolerance: float) -> Iterator[str]:
    for key in {**native, **wine}:
        left, right = native.get(key), wine.get(key)
        if left == right:
            continue
        if not (tolerance and left and right and math.isclose(float(left), float(right), abs_tol=tolerance)):
            yield f"{key}: {left} on Linux, {right} under Wine"


@dataclass
class Twins:
    build: Path
    deps: Path
    scratch: Path
    wine: Prefix
    # None on the test driver, where only the Windows side is of interest.
    native: Linux | None

    def run(self, host: Linux, test: Test) -> Run:
        windows = host is self.wine
        programs = self.build / "testbin/apps"
        files = {key: library_path(self.deps, label, windows) for key, label in test.libraries.items()}
        folders = [path.parent for path in files.values()]
        files["KERNELS"] = programs / f"{test.program}.fatbin"

        def spell(path: Path) -> str:
            return str(PureWindowsPath(f"Z:{path}") if windows else path)

        env = {f"NVCUDA_TEST_{key}": spell(path) for key, path in files.items()}
        # Neither side may skip the driver's compiler by finding the other's results.
        env["CUDA_CACHE_PATH"] = str(self.scratch / host.name)
        if windows:
            env["WINEPATH"] = ";".join(map(spell, folders))
        else:
            env["LD_LIBRARY_PATH"] = search_path(*map(str, folders), os.environ.get("LD_LIBRARY_PATH"))
        return host.run(
            programs / test.program, test.name, *test.arguments, env={**env, **test.env}, timeout=test.timeout
        )

    def run_with_aid(self, test: Test, aid: str, plain: Run) -> Outcome:
        with aid_settings(aid) as settings:
            run = self.run(self.wine, dataclasses.replace(test, env={**test.env, **settings}))
        outcome = judge(self.wine, test, run)
        problems = outcome.problems or differences(plain.observations, run.observations, test.tolerance)
        return Outcome(problems=[f"with the aid {aid}: {problem}" for problem in problems], log=outcome.log)

    def compare(self, test: Test, together: bool = True, aids: Sequence[str] = ()) -> Outcome:
        """Both sides must pass their own checks and observe the same, with each of the aids too."""
        hosts = [self.native, self.wine] if self.native else [self.wine]
        with ThreadPoolExecutor(2 if together else 1) as pool:
            runs = list(pool.map(lambda host: self.run(host, test), hosts))
        outcome = sum((judge(host, test, run) for host, run in zip(hosts, runs)), Outcome())
        if not outcome.problems and not outcome.skips:
            outcome.problems += differences(runs[0].observations, runs[-1].observations, test.tolerance)
            outcome = sum((self.run_with_aid(test, aid, runs[0]) for aid in aids), outcome)
        return outcome


def add_twin_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--build", type=Path, required=True, help="holds stage/ and testbin/")
    parser.add_argument("--deps", type=Path, required=True, help="holds the fetched libraries")
    parser.add_argument("--wine", default="wine")
    parser.add_argument(
        "--test-driver", action="store_true", help="run what needs no GPU, on the test driver"
    )


@contextlib.contextmanager
def open_twins(args: argparse.Namespace) -> Iterator[Twins]:
    build, env = args.build.resolve(), {}
    if args.test_driver:
        env["LD_LIBRARY_PATH"] = search_path(str(build / "testbin/driver"), os.environ.get("LD_LIBRARY_PATH"))
    with tempfile.TemporaryDirectory() as scratch, scratch_prefix(args.wine, build / "stage", env) as wine:
        yield Twins(build, args.deps.resolve(), Path(scratch), wine, None if args.test_driver else Linux())
