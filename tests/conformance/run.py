"""Runs the conformance tests on Linux and under Wine, and compares what they observe."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from harness.debug_options import debug_settings
from harness.hosts import Linux, Run, read_observations
from harness.judge import differences, judge
from harness.report import Outcome
from harness.runner import Case, Hosts

RECORDING = Path(__file__).with_name("recording")
RECORDED_VERSION = 13000
UNRECORDED = "own "  # as in common.h
OLD_VERSIONS = (10000, 11040)
# What the newer functions are tested in; the other subtests would only repeat themselves.
NEWER_SUBTESTS = ("callback", "graph", "hook", "proc_address")
# The stack is as the reporter of Wine bug 55011 starts M. With few descriptors, a leak runs out of them.
ULIMITS = {"thread": "-s 655360", "shareable": "-n 1000"}


@dataclass(frozen=True)
class Driver:
    build: Path
    real: bool = False
    # The release that the mock driver plays, if not the newest.
    version: int | None = None

    def __str__(self) -> str:
        return "real driver" if self.real else f"mock driver {self.version or 'newest'}"

    @property
    def env(self) -> dict[str, str]:
        if self.real:
            return {}
        folder = f"driver-{self.version}" if self.version in OLD_VERSIONS else "driver"
        settings = {"LD_LIBRARY_PATH": str(self.build / "testbin" / folder), "TEST_DRIVER_DEVICES": "2"}
        return {**settings, "TEST_DRIVER_VERSION": str(self.version)} if self.version else settings


def list_subtests(host: Linux, program: Path) -> list[str]:
    return host.run(program, "--list", env=Driver(program.parents[1]).env).stdout.split()[3:]


def unlike_recording(subtest: str, run: Run) -> list[str]:
    """The mock driver skips much, but what it does answer must be what the real driver answered."""
    path = RECORDING / f"{subtest}.txt"
    recorded = read_observations(path) if path.exists() else {}
    observed = {key: value for key, value in run.observations.items() if not key.startswith(UNRECORDED)}
    return differences({key: recorded.get(key, "no recording") for key in observed}, observed)


@cache
def run_native(driver: Driver, program: Path, subtest: str, record: Path | None) -> tuple[Run, Outcome]:
    """The native build never touches the product, so its run can fail a case but counts as no pass."""
    run = Linux().run(program, subtest, env=driver.env)
    outcome = judge("Linux", run)
    if driver.version == RECORDED_VERSION:
        outcome.problems += (
            f"Linux against the recording, {text}" for text in unlike_recording(subtest, run)
        )
    if "skipped: no CUDA device" in run.stdout:
        outcome.problems.append("there is no CUDA device")
    if record and run.observations:
        record.mkdir(parents=True, exist_ok=True)
        lines = (f"{key} = {value}\n" for key, value in run.observations.items())
        (record / f"{subtest}.txt").write_text("".join(lines))
    return run, Outcome(outcome.problems, log=outcome.log) if outcome.problems else Outcome()


def compare(
    hosts: Hosts, driver: Driver, program: Path, subtest: str, option: str | None, record: Path | None
) -> Outcome:
    native, native_problems = run_native(driver, program, subtest, record)
    limited = ("sh", "-c", f'ulimit {ULIMITS[subtest]} && exec "$@"', "sh") if subtest in ULIMITS else ()
    with debug_settings(option) as settings:
        run = hosts.wine.run(program, subtest, env={**driver.env, **settings}, launcher=limited)
    unlike_native = Outcome(differences(native.observations, run.observations))
    return native_problems + judge(hosts.wine.name, run) + unlike_native


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    programs = [
        hosts.build / f"testbin/{dll}_test" for dll in (hosts.build / "stage/DLLS").read_text().split()
    ]
    programs = [program for program in programs if program.exists()]
    subtests = {name: program for program in programs for name in list_subtests(hosts.linux, program)}
    rounds: list[tuple[Driver, str | None]] = []
    usual = Driver(hosts.build, real=True)
    if hosts.on_mock_driver:
        rounds = [(Driver(hosts.build, version=version), None) for version in (None, *OLD_VERSIONS)]
        usual = Driver(hosts.build, version=RECORDED_VERSION)
    for driver, option in [*rounds, *((usual, option) for option in (None, *args.debug_options))]:
        detail = f"{driver}, with the debug option {option}" if option else str(driver)
        for subtest in subtests if driver.real or driver.version else NEWER_SUBTESTS:
            if driver.version in OLD_VERSIONS and subtests[subtest] != programs[0]:
                continue  # only libcuda has old builds
            yield Case(
                subtest,
                partial(compare, hosts, driver, subtests[subtest], subtest, option, args.record),
                detail,
            )
