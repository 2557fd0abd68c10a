"""tests/qualify: what its page says of the results, and how runs add up. Its suites and Wines are mocks."""

import argparse
import getpass
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from harness.figures import Figure, Target
from harness.hosts import Linux
from harness.names import choose
from harness.report import Outcome
from harness.runner import Hosts
from programs.apps import run as apps
from programs.m_workload import run as m
from programs.real import run as programs
from qualification import parts, reasons
from qualification.machine import Wine, wine_label
from qualification.page import status_page
from qualification.results import Record, Results, all_jobs, load_results
from qualification.schedule import plan

TESTS = Path(__file__).parents[2]
MACHINE = {"version": "1.0.0", "commit": "abc1234", "GPU": "NVIDIA H100", "driver": "580.1 (CUDA 13.0)"}
MACHINE |= {"number of cores": "16", "number of rounds": "3"}
JOBS = dict(all_jobs())
FAILURE = Outcome(["it failed"])


def results_of(job, *outcomes, results=None):
    results = results or Results(MACHINE)
    results.add_wine("key", "Wine 10.0")
    record = Record.empty(JOBS[job])
    for outcome in outcomes:
        record.add(JOBS[job], "wow64/case", outcome)
    results.put("key", job, record)
    return results


@pytest.mark.parametrize(
    ("outcomes", "cell", "reason"),
    [
        ([Outcome(), Outcome(skips=["only the mock driver does that"])], "passed", ""),
        ([Outcome(), FAILURE, Outcome(skips=["x was not fetched"])], "**failed**", ""),
        ([Outcome(), Outcome(skips=["x was not fetched"])], "partly²", "inputs not fetched"),
        ([Outcome(skipped_parts=["this GPU has no encoder"])], "not run²", "no encoder"),
        ([Outcome(skipped_parts=["it needs Wine 11 or Proton"])], "not run²", "Wine too old"),
        ([Outcome(skips=["only the mock driver does that"])], "not run²", "see the log"),
    ],
)
def test_a_feature_passes_only_if_all_its_tests_ran(outcomes, cell, reason):
    page = status_page(results_of("32-bit/0", *outcomes))
    assert f"\n32-bit programs | {cell}\n" in page and (f"²{reason}." in page) == bool(reason)


def test_a_missed_target_is_flagged_and_fails_nothing():
    figures = [
        Figure("Slow", "ms", [10], [11], Target(1.02), ([2], [3])),
        Figure("Small", "ns", [10], [41], Target(extra=30), is_minor=True),
        Figure("Hidden", "ns", [10], [39], Target(extra=30), is_minor=True),
    ]
    page = status_page(results_of("time-warm/0", Outcome(["a target is missed: Slow"], figures=figures)))
    assert "Slow | 10 ms | 1.02 | **1.100 missed** (1.50)\nSmall | 10 ns | +30 | **+31.0 missed**\n" in page
    assert "Hidden" not in page and "1 more" in page and "failed" not in page


def test_a_run_that_tested_less_keeps_the_earlier_result():
    results = results_of("32-bit/0", FAILURE)
    results.put("key", "32-bit/0", Record.empty(JOBS["32-bit/0"], reasons.OUT_OF_TIME))
    assert results.tally("key", parts.WOW64).failed
    assert not results_of("32-bit/0", Outcome(), results=results).tally("key", parts.WOW64).failed


@pytest.mark.parametrize("key", [key for key in MACHINE if key != "commit"])
def test_results_merge_only_on_the_same_machine(tmp_path, key):
    results = results_of("time-calls/0", Outcome(figures=[Figure("Launch", "µs", [3], [4], Target(1.05))]))
    results.save(tmp_path / "results")
    assert load_results(tmp_path / "results", MACHINE) == results
    with pytest.raises(ValueError, match=f"another {key}$"):
        load_results(tmp_path / "results", {**MACHINE, key: "other"})


@pytest.mark.parametrize(
    ("version", "label"),
    [(None, "Wine 10.0"), ("17 proton-10.0-3 zoe", "Proton 10.0-3"), ("17 GE-Proton10-34", "GE-Proton10-34")],
)
def test_a_wine_is_named_by_its_numbers_alone(tmp_path, version, label):
    if version:
        (tmp_path / "proton").touch()
        (tmp_path / "version").write_text(version)
    assert wine_label("wine-10.0-zoes-build", tmp_path / "files/bin/wine", False) == label


def test_each_wine_gets_the_short_parts_before_a_second_gets_a_long_one():
    wines = [Wine(None, key, key, key[:2], frozenset()) for key in ("10", "11", "10 WoW64")]
    order = [f"{task.part} {task.wine.key}" for task in plan(["numba", "time-calls", "32-bit"], wines)]
    assert order[:3] == ["numba 10", "time-calls 10", "time-calls 11"]
    assert order[-3:] == ["numba 11", "numba 10 WoW64", "time-calls 10 WoW64"]


@pytest.mark.parametrize(("suite", "module"), [("apps", apps), ("m", m), ("programs", programs)])
@pytest.mark.parametrize("bench", [False, True])
def test_each_case_that_needs_a_gpu_is_in_one_part(suite, module, bench):
    args = argparse.Namespace(deps=Path(), bench=bench, repeat=None, safety_stop=None, debug_options=[])
    cases = [case.name for case in module.list_cases(args, Hosts(Path(), Linux(), Linux(), False))]
    jobs = [job for job in JOBS.values() if job.suite == suite and job.is_timed == bench]
    chosen = (
        choose(suite, cases, job.names(" ".join(job.tests.values())), job.names(job.exclude)) for job in jobs
    )
    assert sorted(name for names in chosen for name in names) == sorted(cases)


def test_no_part_reads_the_build_files_that_a_kit_lacks():
    names = [path.stem for path in TESTS.glob("integration/test_*.py") if '"obj/' in path.read_text()]
    assert names and set(names) <= set(JOBS["integration/0"].exclude.split())


MOCKS = {
    "harness/suites.py": 'SUITES = {"own": Suite("", "own", uses_wine=False)}',
    "qualification/parts.py": """
PARTS = {name: Part("", [Job("own", {feature: name})], alone=True)
         for name, feature in zip("passes skips fails hangs".split(), FEATURES)}""",
    "qualification/command.py": """
def start_wines(args, stack):
    return [Wine(argparse.Namespace(wine="wine", path=""), "key", "Wine 10.0", "10", frozenset())]""",
    "own.py": """
import getpass, os, socket
from harness.runner import Case, Linux, Outcome
PRIVATE = f"{getpass.getuser()} {socket.gethostname()} {__file__} GPU-12345678-9abc"
def hang():
    Linux().run("sh", "-c", f"echo $$ >{__file__}.pid; kill -ALRM {os.getppid()}; exec sleep 600")
def list_cases(args):
    yield Case("passes", lambda: Outcome(remark=PRIVATE, skipped_parts=[PRIVATE]))
    yield Case("skips", lambda: Outcome(skips=[PRIVATE]))
    yield Case("fails", lambda: Outcome([PRIVATE], log=PRIVATE))
    yield Case("hangs", hang)""",
}


@pytest.fixture
def qualify(tmp_path, build):
    shutil.copytree(TESTS, tmp_path / "tests", ignore=shutil.ignore_patterns("*.[ch]", "tools"))
    for name, text in MOCKS.items():
        with (tmp_path / "tests" / name).open("a") as file:
            file.write(text)
    (tmp_path / "testbin").mkdir()
    (tmp_path / "testbin/COMMIT").write_text("abc1234")
    (tmp_path / "testbin/driver").symlink_to(build / "testbin/driver")
    shutil.copytree(build / "stage", tmp_path / "stage")

    def run(*words):
        command = [sys.executable, tmp_path / "tests/qualify", "--build", tmp_path, "--mock-driver", *words]
        done = subprocess.run(command, capture_output=True, text=True)
        page = (tmp_path / "status-mock.md").read_text()
        return done, page, [row.partition(" | ")[2] for row in page.split("---|---\n")[1].splitlines()[:4]]

    return run


def test_parts_add_up_to_a_page_with_nothing_personal(qualify, tmp_path):
    assert qualify("passes", "skips")[0].returncode == 0
    done, page, cells = qualify("fails")
    assert (done.returncode, cells) == (1, ["passed", "not run¹", "**failed**", "not run²"])
    assert "on the mock driver" in page and not (tmp_path / "docs").exists()
    for private in (getpass.getuser(), socket.gethostname(), str(tmp_path), "GPU-1234"):
        assert private in done.stdout and private not in page.replace("/", " ").split()
    assert "/" not in page

    (tmp_path / "testbin/COMMIT").write_text("def5678")
    _, page, same_cells = qualify("passes")
    assert "at: abc1234, def5678. " in page and same_cells == cells

    with (tmp_path / "stage/nvcuda-setup").open("a") as script:
        script.write("\n")
    done, same_page, _ = qualify("passes")
    assert "another build" in done.stderr and same_page == page
    assert qualify("--fresh", "passes")[2][2].startswith("not run")


def test_at_the_time_limit_programs_end_and_the_page_is_written(qualify, tmp_path):
    done, page, cells = qualify("passes", "hangs", "fails")
    assert (done.returncode, cells[0], cells[2], cells[3]) == (0, "passed", "not run²", "not run²")
    assert "²out of time" in page
    assert not Path("/proc", (tmp_path / "tests/own.py.pid").read_text().strip()).exists()
