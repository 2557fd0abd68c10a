"""Runs real programs under Wine and on Linux, and compares their answers."""

from __future__ import annotations

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from harness.hosts import Run
from harness.judge import differences
from harness.report import Outcome
from harness.runner import Case, Hosts, full_path, run_suite, suite_options

from .pythons import Pythons

ROUNDS = 4
# Linux has no driver models; the conformance tests check our answer.
WINDOWS_ONLY = "DriverModel"


def failures(*runs: Run) -> Outcome:
    failed = [run for run in runs if run.status or not run.observations]
    return Outcome(
        ["a script failed"] if failed else [], log="".join(str(run)[-4000:] for run in failed or runs[-1:])
    )


def compare_pynvml(pythons: Pythons) -> Outcome:
    """The two systems take turns. An answer that changes between the runs of one system varies."""
    turns = [pythons.on_linux, *[pythons.on_wine, pythons.on_linux] * ROUNDS]
    runs = [run(["pynvml"], "nvml_queries.py") for run in turns]
    if (failed := failures(*runs)).problems:
        return failed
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


def compare_numbers(pythons: Pythons, labels: list[str], tolerance: float, *command: str) -> Outcome:
    linux, wine = pythons.on_linux(labels, *command), pythons.on_wine(labels, *command)
    if (failed := failures(linux, wine)).problems:
        return failed
    furthest = max(
        abs(float(text) - float(wine.observations[key])) for key, text in linux.observations.items()
    )
    remark = f"{len(linux.observations)} numbers, at most {furthest:.2g} apart"
    return Outcome(differences(linux.observations, wine.observations, tolerance), remark=remark)


def compare_onnxruntime(pythons: Pythons) -> Outcome:
    model = str(pythons.hosts.wine.path / "resnet50.onnx")
    if (made := pythons.on_linux(["numpy", "onnx"], "resnet_model.py", model)).status:
        return Outcome(["cannot write the model"], log=str(made))
    return compare_numbers(pythons, ["numpy", "cuda-13", "onnxruntime"], 1e-5, "resnet_inference.py", model)


def compare_warp(pythons: Pythons, module: str) -> Outcome:
    """Warp skips some of its tests on Windows."""
    with ThreadPoolExecutor() as pool:
        linux, wine = pool.map(
            lambda run: run(["numpy", "warp"], "warp_tests.py", module), (pythons.on_linux, pythons.on_wine)
        )
    if (outcome := failures(linux, wine)).problems:
        return outcome
    ran = {name: ending for name, ending in wine.observations.items() if ending != "skipped"}
    endings = Counter(wine.observations.values())
    if not endings["passed"]:
        return outcome + Outcome(["no test passes"])
    remark = (
        f"{endings['passed']} tests pass, {endings['failed']} fail as on Linux, {endings['skipped']} skip"
    )
    return outcome + Outcome(
        differences({name: linux.observations.get(name, "absent") for name in ran}, ran), remark=remark
    )


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    pythons = Pythons(hosts, args.deps)
    yield Case("pynvml", partial(compare_pynvml, pythons), alone=True)
    yield Case("onnxruntime", partial(compare_onnxruntime, pythons))
    # Its host code comes from two compilers.
    yield Case(
        "xgboost", partial(compare_numbers, pythons, ["numpy", "xgboost-3"], 1e-5, "xgboost_training.py")
    )
    for module in Path(__file__).with_name("warp_modules.txt").read_text().split():
        yield Case(f"warp-{module}", partial(compare_warp, pythons, module))


if __name__ == "__main__":
    parser = suite_options(__doc__, jobs=os.cpu_count() or 1)
    parser.add_argument("--deps", type=full_path, required=True, help="where the programs were fetched to")
    sys.exit(run_suite(parser, list_cases))
