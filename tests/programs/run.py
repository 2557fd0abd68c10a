"""Runs real programs under Wine and on Linux, and compares their answers."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.hosts import Run
from harness.judge import differences
from harness.report import Outcome
from harness.runner import Case, Hosts, full_path, run_suite, suite_options

# Windows' Python cannot start with files as its output.
THROUGH_A_PIPE = ("bash", "-o", "pipefail", "-c", '"$@" 2>&1 | cat', "bash")
ROUNDS = 4
# Linux has no driver models; the conformance tests check our answer.
WINDOWS_ONLY = "DriverModel"


def run_python(hosts: Hosts, deps: Path, package: str, script: str, on_wine: bool) -> Run:
    path, env = str(Path(__file__).with_name(script)), {"PYTHONPATH": str(deps / package)}
    if not on_wine:
        return hosts.linux.run(sys.executable, "-B", path, env=env)
    return hosts.wine.run(deps / "windows-python/python", "-B", path, env=env, launcher=THROUGH_A_PIPE)


def compare_pynvml(hosts: Hosts, deps: Path) -> Outcome:
    """The two systems take turns. An answer that changes between the runs of one system varies."""
    runs = [
        run_python(hosts, deps, "pynvml", "nvml_queries.py", bool(turn % 2)) for turn in range(2 * ROUNDS + 1)
    ]
    if failed := [run for run in runs if run.status or not run.observations]:
        return Outcome(["the script failed"], log=str(failed[0]))
    linux, wine = [run.observations for run in runs[::2]], [run.observations for run in runs[1::2]]
    varying = {key for key in linux[0] if any(answers.get(key) != linux[0][key] for answers in linux)}
    steady = {key: text for key, text in linux[0].items() if key not in varying and WINDOWS_ONLY not in key}
    # A reading can also flicker while only Wine looks.
    got = {
        key: text if any(run.get(key) == text for run in wine) else wine[0].get(key, "")
        for key, text in steady.items()
    }
    functions = {key.split()[0] for key in steady}
    values = sum(not text.startswith("'error") for text in steady.values())
    remark = f"{len(steady)} equal answers from {len(functions)} functions, {values} of them no error"
    return Outcome(differences(steady, got), remark=f"{remark}; {len(varying)} vary")


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    yield Case("pynvml", partial(compare_pynvml, hosts, args.deps))


if __name__ == "__main__":
    parser = suite_options(__doc__)
    parser.add_argument("--deps", type=full_path, required=True, help="where the programs were fetched to")
    sys.exit(run_suite(parser, list_cases))
