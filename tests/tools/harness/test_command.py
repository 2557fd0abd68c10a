"""tests/run, on a copy of the harness with two small suites: one of pytests, and one module."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[2]
SUITES = """
SUITES = {"py": Suite("", paths="test_it.py"), "own": Suite("", "own", default_on=MOCK, uses_wine=False)}
"""
PYTESTS = """import os, pytest
@pytest.fixture
def bad_teardown():
    yield
    assert "torn" == "down"
def test_passes(): pass
def test_skips(): pytest.skip("no GPU")
def test_fails(): assert "this" == "that"
def test_fails_late(bad_teardown): pass
def test_dies(): os._exit(7)
"""
MODULE = """from harness.runner import Case, Outcome
def list_cases(args):
    return [Case("passes", Outcome), Case("skips", lambda: Outcome(skips=["no GPU"]))]
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    tests = tmp_path_factory.mktemp("kit") / "tests"
    shutil.copytree(TESTS / "harness", tests / "harness")
    for name in ("run", "conftest.py", "pytest.ini"):
        shutil.copy(TESTS / name, tests)
    with (tests / "harness/suites.py").open("a") as suites:
        suites.write(SUITES)
    (tests / "test_it.py").write_text(PYTESTS)
    (tests / "own.py").write_text(MODULE)
    (tests.parent / "stage").mkdir()
    (tests.parent / "stage/DLLS").touch()
    command = [sys.executable, tests / "run", "--build", tests.parent]
    return lambda words: subprocess.run([*command, *words.split()], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("words", "totals", "says"),
    [
        ("", (1, 0, 1), "SKIP own/skips: no GPU"),
        ("own py/*/test_passes py/test_it/test_s*", (2, 0, 2), "\n2 skipped: no GPU\n"),
        ("py --exclude py/*dies --wine a --wine b", (2, 4, 2), "FAIL py/test_it/test_fails_late on b"),
        ("py/*passes py/*dies", (1, 1, 0), "the suite ended with status 7"),
        ("py/*skips own/passes", (1, 1, 1), "nothing was tested"),
        ("py/typo own/typo", (0, 2, 0), "no test matches py/typo; py has: test_it"),
    ],
)
def test_one_report_covers_both_kinds(run, words, totals, says):
    done = run(words)
    assert done.stdout.splitlines()[-1] == "{} passed, {} failed, {} skipped".format(*totals), done
    assert says in done.stdout and done.returncode == bool(totals[1])


def test_an_unknown_suite_is_refused(run):
    done = run("own typo")
    assert done.returncode == 2 and "there are: py own" in done.stderr
