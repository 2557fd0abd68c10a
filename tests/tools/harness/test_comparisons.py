"""Each comparison with Linux can fail, and each missed speed target is flagged."""

import argparse
from collections import Counter
from pathlib import Path

import pytest
from bench.run import Bench
from bench.targets import TARGETS, verdict
from harness.hosts import Linux, Run
from harness.runner import Hosts
from programs.apps import comparison as apps
from programs.real import comparison as real
from programs.real.recipes import all_recipes
from programs.real.sides import Trial

RECIPES = {recipe.name: recipe for recipe in all_recipes()}
NAME, HEAT, UNSUPPORTED = "nvmlDeviceGetName 0", "nvmlDeviceGetTemperature 0", "'error 3, Not Supported'"


class MockSide:
    """Gives one of its results for each run of a script."""

    def __init__(self, results, work_seconds=1.0):
        self.trials = (
            Trial(Run(0, "", "", dict(result)), 2.0, work_seconds, Counter(optixLaunch=1))
            for result in results
        )

    def script(self, name):
        return next(self.trials)


def compare(recipe, linux, wine):
    return RECIPES[recipe].compare(real.Comparison(MockSide(linux), MockSide(wine), 1, 10))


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


@pytest.mark.parametrize(
    ("recipe", "seconds", "missed"),
    [("mitsuba", 1.029, False), ("mitsuba", 1.031, True), ("pynvml", 9, False)]
    + [("ffmpeg-h264-cuvid", 1 / rate, rate < 0.97) for rate in (0.971, 0.969)],
)
def test_a_program_that_misses_its_target_is_flagged_and_passes(recipe, seconds, missed):
    comparison = real.Comparison(MockSide([{}]), MockSide([{}], seconds), 1, 10)
    comparison.once(lambda side: side.script(""))
    outcome = comparison.timing(RECIPES[recipe].target)
    assert not outcome.problems and ("TARGET MISSED" in outcome.remark) == missed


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
def test_the_benchmarks_table_flags_a_missed_target(capsys, title, linux, within, beyond):
    for wine, word in ((within, ": met |"), (beyond, ": MISSED |")):
        bench = Bench(argparse.Namespace(deps=Path()), Linux(), Linux())
        bench.samples[title, "ns"].update(Linux=[linux], Wine=[wine])
        bench.print_table()
        assert word in capsys.readouterr().out


def test_the_budget_is_measured_against_a_bare_call():
    assert verdict("Pin and unpin 1 MiB, by allocation", 100, 114, bare=110).endswith("met")


def test_each_target_has_a_row():
    sources = "".join(path.read_text() for path in (Path(__file__).parents[2] / "bench").glob("[rs]*.py"))
    assert [
        title for title in TARGETS if title.removesuffix(", with the debug options on") not in sources
    ] == []
