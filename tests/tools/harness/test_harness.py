"""What the other suites rely on: that the runner and its judge can say no."""

import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness.hosts import TIMED_OUT, Linux, Prefix, Run
from harness.judge import differences, judge
from harness.names import NoSuchTest, choose
from harness.report import Outcome, report
from harness.runner import Case, run_cases
from programs.apps import comparison

TESTS = Path(__file__).parents[2]
PASS, FAIL, SKIP = Outcome(), Outcome(["wrong"]), Outcome(skips=["no GPU"])
SKIPPED = "a.c:1: Tests skipped: kernels: no GPU\r\n"


def summary(checks):
    return f"0020:a: {checks} tests executed (0 marked as todo, 0 as flaky, 0 failures), 0 skipped.\r\n"


@pytest.mark.parametrize(
    ("outcomes", "status", "totals"),
    [
        ([PASS, SKIP], 0, "1 passed, 0 failed, 1 skipped"),
        ([Outcome(skipped_parts=["no GPU"] * 2)], 0, "1 passed, 0 failed, 2 skipped"),
        ([PASS, FAIL], 1, "1 passed, 1 failed, 0 skipped"),
        ([PASS, FAIL + SKIP], 1, "1 passed, 1 failed, 0 skipped"),
        ([SKIP, SKIP], 1, "0 passed, 0 failed, 2 skipped"),
        ([], 1, "0 passed, 0 failed, 0 skipped"),
    ],
)
def test_a_pass_needs_a_passed_case_and_no_failed_one(capsys, outcomes, status, totals):
    assert report([("suite/case", outcome) for outcome in outcomes], {}) == status
    printed = capsys.readouterr().out
    assert printed.splitlines()[-1] == totals
    assert ("no GPU" in printed) == (not totals.endswith(" 0 skipped"))


@pytest.mark.parametrize(
    ("status", "stdout", "observations", "expected"),
    [
        (0, summary(3), {}, ([], [], [])),
        (0, SKIPPED + summary(3), {}, ([], [], ["no GPU"])),
        (0, SKIPPED + summary(0), {"key": "1"}, ([], [], ["no GPU"])),
        (0, SKIPPED + summary(0), {}, ([], ["no GPU"], [])),
        (0, summary(0), {}, (["it checked nothing"], [], [])),
        (0, "", {"key": "1"}, (["it did not reach the end of the test"], [], [])),
        (0, "child.c:1: Test failed: no\n" + summary(3), {}, (["it failed"], [], [])),
        (5, summary(3), {}, (["it failed"], [], [])),
        (TIMED_OUT, summary(3), {}, (["it hung"], [], [])),
    ],
)
def test_judge(status, stdout, observations, expected):
    outcome = judge("it", Run(status, stdout, "", observations))
    assert (outcome.problems, outcome.skips, outcome.skipped_parts) == expected


@pytest.mark.parametrize(
    ("name", "checks", "passes"), [("a", 3, True), ("a", 0, False), ("parent", 3, False)]
)
def test_an_application_needs_checks_in_its_own_summary(name, checks, passes):
    run = Run(0, summary(checks), "", {"key": "1"})
    outcome = comparison.judge_whole(Linux(), comparison.Test("program", name, {}), run)
    assert outcome.problems == ([] if passes else ["Linux did not reach the end of the test"])


def test_differences_are_found_on_either_side():
    expected, got = {"same": "x", "near": "1.0", "lost": "1"}, {"same": "x", "near": "1.1", "new": "1"}
    one_sided = ["lost: expected 1, got None", "new: expected None, got 1"]
    assert differences(expected, got, 0.2) == one_sided
    assert differences(expected, got, 0.05) == ["near: expected 1.0, got 1.1", *one_sided]
    assert differences(expected, got) == differences(expected, got, 0.05)


def test_choosing_by_name():
    cases = ["a-1", "a-2", "b/one[x]", "b/one[y]", "b/ones", "a-1"]
    assert choose("s", cases, ["s/a-*", "other/b"], ["s/*2"]) == {"a-1"}
    assert choose("s", cases, [], []) == choose("s", cases, ["s"], ["other"]) == set(cases)
    assert choose("s", cases, ["s/b/one"], ["s/b/one[y]"]) == {"b/one[x]"}
    for names, excluded in ((["s/a"], []), ([], ["s/a"])):
        with pytest.raises(NoSuchTest, match="no test matches s/a; s has: a-1 a-2 b$"):
            choose("s", cases, names, excluded)


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_exception_fails_its_case_alone(jobs):
    cases = [Case("raises", lambda: 1 / 0), Case("passes", Outcome)]
    outcomes = {case.name: outcome for case, outcome in run_cases(cases, jobs)}
    assert outcomes["raises"].problems and "ZeroDivisionError" in outcomes["raises"].log
    assert outcomes["passes"] == PASS


def test_cases_run_together_once_those_that_must_be_alone_are_over():
    events, both = [], threading.Barrier(2, timeout=600)

    def check(name):
        events.append(name)
        if name == "together":
            both.wait()
        return Outcome()

    names = ("together", "alone", "together")
    cases = [Case(name, lambda name=name: check(name), alone=name == "alone") for name in names]
    assert [outcome for _, outcome in run_cases(cases, 2)] == [PASS] * 3
    assert events == ["alone", "together", "together"]


@pytest.mark.parametrize(("chosen", "status"), [("test_", 0), ("skips", 1)])
def test_pytest_does_not_pass_on_skips_alone(tmp_path, chosen, status):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    (tmp_path / "test_it.py").write_text(
        "import pytest\ndef test_passes(): pass\ndef test_skips(): pytest.skip('no GPU')\n"
    )
    command = [sys.executable, "-B", "-m", "pytest", "-k", chosen]
    run = subprocess.run(command, cwd=tmp_path, env={"PYTHONPATH": str(TESTS)}, capture_output=True)
    assert run.returncode == status, run.stdout


def test_wine_8_gets_its_heap_at_one_address(tmp_path):
    wine = tmp_path / "wine"
    wine.write_text('#!/bin/sh\n[ "$1" = --version ] && echo wine-8.0 || grep -F "[heap]" /proc/self/maps\n')
    wine.chmod(0o755)

    def two_heaps():
        prefix = Prefix(str(wine), tmp_path)
        return [prefix.run("program").stdout for _ in range(2)]

    # The setting stays with the thread.
    with ThreadPoolExecutor() as pool:
        first, second = pool.submit(two_heaps).result()
    assert "[heap]" in first
    assert first == second
