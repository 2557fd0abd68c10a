"""Runs the conformance test of the 32-bit DLL, which needs a Wine with the new WoW64."""

from __future__ import annotations

import argparse
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.hosts import Linux, Run
from harness.judge import judge
from harness.report import Outcome
from harness.runner import Case, Hosts
from integration.lifecycle import run as lifecycle

SETTINGS = {"TEST_DRIVER_DEVICES": "2", "NVCUDA_PINNED_LIMIT": "64M"}
# What a subtest must log exactly once.
LINES = {
    "device": ["cuGraphicsMapResources is not supported in a 32-bit program"],
    "module": [r"no GPU for this program: .*without_ptx.dll has only 32-bit machine code", "PTX: line 5: "],
    "memory": ["no room for 4294967295 bytes"],
}


def count_lines(run: Run, patterns: list[str]) -> Outcome:
    counts = {pattern: len(re.findall(pattern, run.stderr)) for pattern in patterns}
    return Outcome([f"{count} lines say {pattern!r}" for pattern, count in counts.items() if count != 1])


def run_subtest(hosts: Hosts, program: Path, *words: str) -> Outcome:
    run = hosts.wine.run(program, *words, env=SETTINGS)
    return judge(hosts.wine.name, run) + count_lines(run, LINES.get(words[0], []))


def expect_no_gpu(run: Run, line: str) -> Outcome:
    is_right = not run.status and "no CUDA device" in run.stdout and run.stderr.count("err:nvcuda") == 1
    return Outcome(
        [] if is_right else ["it did not say once that there is no GPU"], log=str(run)
    ) + count_lines(run, [line])


def without_unixlib(hosts: Hosts, program: Path) -> Outcome:
    installed = hosts.wine.system32.with_name("syswow64") / "nvcuda32.so"
    away = installed.rename(installed.with_name("away"))
    try:
        return expect_no_gpu(hosts.wine.run(program, "memory"), "cannot load nvcuda32.so .* install --32-bit")
    finally:
        away.rename(installed)


def with_copy_beside_program(hosts: Hosts, program: Path, is_of_another_build: bool) -> Outcome:
    dll = (hosts.build / "stage/native32/nvcuda.dll").read_bytes()
    if is_of_another_build:
        dll = re.sub(rb"(\d+\.\d+\.\d+-)[0-9a-f]{16}\0", rb"\g<1>" + b"0" * 16 + b"\0", dll)
    with tempfile.TemporaryDirectory(prefix="nvcuda é ") as folder:
        Path(folder, "nvcuda.dll").write_bytes(dll)
        shutil.copy(program.with_suffix(".exe"), folder)
        run = hosts.wine.run(Path(folder, program.name), "launch")
    return expect_no_gpu(run, "from different builds") if is_of_another_build else judge(hosts.wine.name, run)


def with_hidden_gpus(hosts: Hosts, program: Path) -> Outcome:
    run = hosts.wine.run(program, "memory", env={"cuda_visible_devices": "-1\r", "WINEDEBUG": "-all"})
    return expect_no_gpu(run, "cuInit gave CUDA_ERROR_NO_DEVICE")


def with_log_in_home(hosts: Hosts, program: Path) -> Outcome:
    if not hosts.on_mock_driver:
        return Outcome(skips=["only the mock driver does that on demand"])
    with tempfile.TemporaryDirectory() as home:
        env = {**SETTINGS, "HOME": home, "CUDA_LOG_FILE": "~/données.log", "LC_ALL": "C"}
        run = hosts.wine.run(program, "device", env=env)
        is_written = Path(home, "données.log").exists()
    return Outcome([] if is_written else ["the driver wrote no log in the home folder"], log=str(run))


def run_setup(hosts: Hosts, *words: str) -> Run:
    setup, prefix = hosts.build / "stage/nvcuda-setup", hosts.wine
    where = ["--prefix", str(prefix.path), "--wine", str(prefix.wine)]
    return Linux(prefix.env).run(sys.executable, str(setup), *words, *where, env={"TEST_DRIVER_SCALES": "1"})


def run_doctor(hosts: Hosts) -> Outcome:
    run = run_setup(hosts, "doctor")
    works = not run.status and re.search(r"32-bit\W+an allocation and a kernel work", run.stdout)
    return Outcome([] if works else ["the doctor does not say that 32-bit programs work"], log=str(run))


def uninstall(hosts: Hosts, program: Path) -> Outcome:
    try:
        run = run_setup(hosts, "uninstall")
        problems = [f"{path} is left" for path in hosts.wine.system32.parent.glob("syswow64/**/nvcuda*")]
        problems += ["uninstall failed"] if run.status else []
        problems += [] if hosts.wine.run(program, "--list").status else ["the program still finds a DLL"]
        return Outcome(problems, log=str(run))
    finally:
        hosts.wine.install(hosts.build / "stage", "--32-bit")


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    program = hosts.build / "testbin/wow64/nvcuda_test"
    if not program.with_suffix(".exe").exists():
        yield Case(
            "all", lambda: Outcome(skips=["the 32-bit DLL was not built, for lack of an i686 compiler"])
        )
        return
    hosts.wine.install(hosts.build / "stage", "--32-bit")
    listing = hosts.wine.run(program, "--list")
    if listing.status:
        raise SystemExit(f"the 32-bit test does not start; is {hosts.wine.name} a WoW64 Wine? {listing}")
    for subtest in listing.stdout.split()[3:]:
        if subtest != "runtime":
            yield Case(subtest, partial(run_subtest, hosts, program, subtest))
    runtimes = sorted(args.deps.glob("cudart*/**/cudart32_*.dll"))
    for runtime in runtimes:
        yield Case("runtime", partial(run_subtest, hosts, program, "runtime", f"Z:{runtime}"), runtime.name)
    if not runtimes:
        yield Case(
            "runtime",
            lambda: Outcome(skips=["there is no 32-bit runtime; make apps-test-runtimes fetches one"]),
        )
    for case in lifecycle.CASES + lifecycle.ON_THE_MOCK_DRIVER:
        if case[0].startswith("late_"):
            yield Case(f"exit/{case[0]}", partial(lifecycle.check, hosts, 1, case, "wow64/lifecycle"))
    yield Case("loading/no-unixlib", partial(without_unixlib, hosts, program))
    yield Case("loading/copy", partial(with_copy_beside_program, hosts, program, False))
    yield Case("loading/other-build", partial(with_copy_beside_program, hosts, program, True))
    yield Case("loading/hidden-gpus", partial(with_hidden_gpus, hosts, program))
    yield Case("loading/home", partial(with_log_in_home, hosts, program))
    yield Case("setup/doctor", partial(run_doctor, hosts))
    yield Case("setup/uninstall", partial(uninstall, hosts, program))
