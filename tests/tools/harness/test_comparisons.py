"""Each comparison with Linux can fail, and each missed speed target is flagged."""

import argparse
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
from bench.run import BARE, Bench
from bench.targets import HEADLINES, TARGETS
from harness.hosts import Linux, Run
from harness.runner import Hosts
from programs.apps import comparison as apps
from programs.real import comparison as real
from programs.real.recipes import all_recipes
from programs.real.sides import Trial

RECIPES = {recipe.name: recipe for recipe in all_recipes()}
NAME, HEAT, UNSUPPORTED = "nvmlDeviceGetName 0", "nvmlDeviceGetTemperature 0", "'error 3, Not Supported'"


@dataclass
class MockSide:
    """Gives one of its results for each run of a script."""

    results: object
    work_seconds: float = 1.0
    is_timed: bool = False

    def script(self, name):
        run = Run(0, "", "", dict(next(self.results)), 2 + self.work_seconds)
        return Trial(run, self.work_seconds if self.is_timed else None, Counter(optixLaunch=1))


def compare(recipe, linux, wine):
    return RECIPES[recipe].compare(real.Comparison(*(MockSide(iter(side)) for side in (linux, wine))))


@pytest.mark.parametrize(
    ("shift", "passes"), [(3e-7, True), (1e-4, False), (0.003, False), (float("nan"), False)]
)
def test_mitsubas_image_must_be_much_nearer_than_another_seeds(shift, passes):
    linux, wine = (
        {"noise": "0.0034", "sample 0": str(0.5 + d), "sample 1": str(0.2 - d)} for d in (0, shift)
    )
    assert (not compare("mitsuba", [linux], [wine]).problems) == passes


@pytest.mark.parametrize(
    ("key", "linux", "wine", "passes"),
    [
        (NAME, "aaaaa", "aaaaa", True),
        (NAME, "aaaaa", "bbabb", False),
        (NAME, "aaaaa", "aaaab", False),
        (HEAT, "11111", "11122", True),
        (HEAT, "11111", "12222", False),
        (HEAT, "12345", "67890", True),
        (HEAT, "12345", [UNSUPPORTED] * 5, False),
    ],
)
def test_one_right_answer_of_pynvml_is_not_enough(key, linux, wine, passes):
    linux, wine = ([{"nvmlDeviceGetCount 0": "1", key: answer} for answer in side] for side in (linux, wine))
    assert (not compare("pynvml", linux, wine).problems) == passes


@dataclass
class MockSuite:
    endings: dict
    ran: str = ""

    def script(self, name, file, *part):
        endings = {key: end for key, end in self.endings.items() if key not in Path(file).read_text().split()}
        self.ran = "".join(endings)
        return Trial(Run(0, "", "", endings))


@pytest.mark.parametrize(
    ("on_linux", "on_wine", "repeated", "problems"),
    [
        ("passed", "passed", "", []),
        ("passed", "skipped", "b", []),
        ("passed", None, "b", ["b did not run"]),
        ("failed", "failed", "ab", []),
        ("passed", "failed", "ab", ["b fails only under Wine"]),
        ("skipped", "failed", "ab", ["b fails only under Wine"]),
    ],
)
def test_linux_judges_a_programs_own_tests_that_did_not_pass(on_linux, on_wine, repeated, problems):
    linux, wine = (MockSuite({"a": "passed", **({"b": end} if end else {})}) for end in (on_linux, on_wine))
    assert RECIPES["numba-1"].compare(real.Comparison(linux, wine)).problems == problems
    assert linux.ran == repeated


@pytest.mark.parametrize(("seconds", "verdict"), [(1.019, "target met"), (1.021, "TARGET MISSED")])
def test_a_program_that_misses_its_target_is_flagged_and_passes(seconds, verdict):
    comparison = real.Comparison(MockSide(iter([{}] * 3)), MockSide(iter([{}] * 3), seconds))
    outcome = comparison.timing(*RECIPES["mitsuba"].timed, 3)
    [figure] = outcome.figures
    assert not outcome.problems and verdict in str(figure)
    assert (len(figure.wine), figure.result, figure.whole_ratio) == (3, str(seconds), "1.01")


@pytest.mark.parametrize(("devices", "problems"), [("1", []), ("2", ["devices: expected 1, got 2"])])
def test_on_the_mock_driver_an_application_is_compared_with_its_native_build(monkeypatch, devices, problems):
    hosts = Hosts(Path(), Linux(), Linux(name="Wine"), on_mock_driver=True)

    def run(self, host, test):
        return Run(
            0, "0020:start: 3 tests executed (", "", {"devices": devices if host is hosts.wine else "1"}
        )

    monkeypatch.setattr(apps.Comparison, "run", run)
    assert apps.Comparison(hosts, Path()).compare(apps.Test("apps", "start", {})).problems == problems


@pytest.mark.parametrize(
    ("title", "linux", "within", "beyond"),
    [
        ("cuCtxGetCurrent", 10, 39.9, 40.1),
        ("Kernel launch", 4, 4.19, 4.21),
        ("cuCtxGetCurrent on 8 threads, with NVCUDA_TIMELINE", 33, 999, 1001),
        ("Pin and unpin 1 MiB, by registration", 100, 104, 106),
    ],
)
def test_the_benchmark_flags_a_missed_target(title, linux, within, beyond):
    assert not figures_of(title, Linux=[linux], Wine=[within])[0].is_missed
    assert figures_of(title, Linux=[linux], Wine=[beyond])[0].is_missed


def figures_of(title, **samples):
    bench = Bench(argparse.Namespace(deps=Path()), Hosts(Path(), Linux(), Linux(), True))
    bench.samples[title, "ns"].update(samples)
    return list(bench.figures())


def test_the_budget_is_measured_against_a_bare_call():
    [figure] = figures_of("Pin and unpin 1 MiB, by allocation", Linux=[100], Wine=[114], **{BARE: [110]})
    assert figure.result == "1.036" and not figure.is_missed


def test_wines_own_share_has_a_row_and_no_target():
    whole, share = figures_of("cuCtxGetCurrent", Linux=[10], Wine=[130], **{BARE: [125]})
    assert (whole.result, whole.is_missed, share.result, share.is_missed) == ("+120.0", True, "+115.0", False)
    assert share.title in HEADLINES


def test_each_target_and_headline_has_a_row():
    sources = "".join(path.read_text() for path in (Path(__file__).parents[2] / "bench").glob("[rs]*.py"))
    titles = (title.removesuffix(", with the debug options on") for title in [*TARGETS, *HEADLINES])
    assert [title for title in titles if f'"{title.removesuffix(f", {BARE}")}' not in sources] == []
