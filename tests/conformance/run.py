"""Runs the conformance tests on Linux and under Wine, and compares what they observe."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Mapping
from pathlib import Path

from harness.aids import add_aids_option, aid_settings
from harness.hosts import Linux, Run, read_observations, scratch_prefix
from harness.tally import Tally, differences

RECORDING = Path(__file__).parent.parent / "driver/recording"
RECORDED_VERSION = 13000
UNRECORDED = "own "  # as in common.h
OLD_VERSIONS = (10000, 11040)
# What the newer functions are tested in; the other subtests would only repeat themselves.
NEWER_SUBTESTS = ("callback", "graph", "hook", "proc_address")
# The stack is as the reporter of Wine bug 55011 starts M. With few descriptors, a leak runs out of them.
ULIMITS = {"thread": "-s 655360", "shareable": "-n 1000"}


def test_driver(build: Path, version: int | None) -> dict[str, str]:
    folder = f"driver-{version}" if version in OLD_VERSIONS else "driver"
    settings = {"LD_LIBRARY_PATH": str(build / "testbin" / folder), "TEST_DRIVER_DEVICES": "2"}
    return {**settings, "TEST_DRIVER_VERSION": str(version)} if version else settings


def unlike_recording(subtest: str, run: Run) -> list[str]:
    """The test driver skips much, but what it does answer must be what the real driver answered."""
    recorded = read_observations(RECORDING / f"{subtest}.txt")
    observed = {key: value for key, value in run.observations.items() if not key.startswith(UNRECORDED)}
    return differences({key: recorded.get(key, "no recording") for key in observed}, observed)


class Comparison:
    def __init__(self, args: argparse.Namespace) -> None:
        self.program = args.build / "testbin/nvcuda_test"
        self.record: Path | None = args.record
        self.tally = Tally()
        self.native: dict[tuple[str, str], Run] = {}

    def native_run(self, label: str, subtest: str, env: Mapping[str, str]) -> Run:
        if (label, subtest) not in self.native:
            run = self.native[label, subtest] = Linux().run(self.program, subtest, env=env)
            held = env.get("TEST_DRIVER_VERSION") == str(RECORDED_VERSION)
            problems = unlike_recording(subtest, run) if held else []
            if "skipped: no CUDA device" in run.stdout:
                problems.append("there is no CUDA device")
            self.tally.record_run(f"{subtest} on Linux, {label}", run, problems)
            if self.record:
                self.record.mkdir(parents=True, exist_ok=True)
                lines = (f"{key} = {value}\n" for key, value in run.observations.items())
                (self.record / f"{subtest}.txt").write_text("".join(lines))
        return self.native[label, subtest]

    def compare(
        self, wine: Linux, label: str, subtests: list[str], env: Mapping[str, str], aid: str | None = None
    ) -> None:
        for subtest in subtests:
            expected = self.native_run(label, subtest, env).observations
            limited = (
                ("sh", "-c", f'ulimit {ULIMITS[subtest]} && exec "$@"', "sh") if subtest in ULIMITS else ()
            )
            with aid_settings(aid) as settings:
                run = wine.run(self.program, subtest, env={**env, **settings}, launcher=limited)
            title = f"{subtest} on {wine.name}, {label}" + (f", with the aid {aid}" if aid else "")
            self.tally.record_run(title, run, differences(expected, run.observations))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=Path.cwd())
    parser.add_argument("--wine", action="append", help="may be given several times (default: wine)")
    parser.add_argument("--test-driver", action="store_true", help="use the test drivers, not the real one")
    parser.add_argument("--record", type=Path, metavar="DIR", help="save the Linux observations there")
    add_aids_option(parser)
    parser.add_argument("subtests", nargs="*")
    args = parser.parse_args()

    comparison = Comparison(args)
    subtests = (
        args.subtests
        or Linux().run(comparison.program, "--list", env=test_driver(args.build, None)).stdout.split()[3:]
    )
    for wine in args.wine or ["wine"]:
        with scratch_prefix(wine, args.build / "stage") as prefix:
            label, env = "real driver", {}
            if args.test_driver:
                for version in (None, *OLD_VERSIONS):
                    chosen = [subtest for subtest in subtests if version or subtest in NEWER_SUBTESTS]
                    comparison.compare(
                        prefix, f"test driver {version or 'newest'}", chosen, test_driver(args.build, version)
                    )
                label, env = f"test driver {RECORDED_VERSION}", test_driver(args.build, RECORDED_VERSION)
            for aid in (None, *args.aids):
                comparison.compare(prefix, label, subtests, env, aid)
    return comparison.tally.finish()


if __name__ == "__main__":
    sys.exit(main())
