"""How each program is run, and what must be equal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from harness.judge import differences
from harness.report import Outcome

from . import ffmpeg
from .comparison import Comparison, Start, checked
from .own_tests import compare_own_tests
from .sides import Side, Trial
from .verdicts import judge_answers, judge_images

PYTHONS = ["linux-python", "windows-python"]
NUMBA_PARTS = 16
# Its thousands of allocations are slow while other processes start.
WARP_PARTS = {"cuda.test_async": 3}


class Recipe(NamedTuple):
    name: str
    labels: list[str]  # of wheels.lock
    compare: Callable[[Comparison], Outcome]
    # For --bench: the figure's title, and the run that times its own work.
    timed: tuple[str, Start] | None = None
    tools: list[str] = PYTHONS
    needs_a_quiet_gpu: bool = False


def script(*words: str) -> Start:
    return lambda side: side.script(*words)


def pynvml(comparison: Comparison) -> Outcome:
    pairs = [comparison.once(script("nvml_queries.py"), together=False) for _ in range(5)]
    return judge_answers(*([trial.run.observations for trial in side] for side in zip(*pairs)))


def numbers(start: Start, comparison: Comparison) -> Outcome:
    """The host code comes from two compilers, so they may differ in their last digits."""
    linux, wine = (trial.run.observations for trial in comparison.once(start))
    furthest = max(abs(float(text) - float(wine[key])) for key, text in linux.items())
    return Outcome(
        differences(linux, wine, 1e-5), remark=f"{len(linux)} numbers, at most {furthest:.2g} apart"
    )


def resnet(name: str, side: Side) -> Trial:
    return side.script(name, str(side.hosts.wine.path / "resnet50.onnx"))


def onnxruntime(comparison: Comparison) -> Outcome:
    checked(resnet("resnet_model.py", comparison.linux))
    return numbers(partial(resnet, "resnet_inference.py"), comparison)


def mitsuba(comparison: Comparison) -> Outcome:
    linux, wine = comparison.once(script("cornell_box.py"))
    problems = [] if wine.calls["optixLaunch"] else ["OptiX was not used"]
    return Outcome(problems) + judge_images(linux.run.observations, wine.run.observations)


def all_recipes() -> Iterator[Recipe]:
    yield Recipe("pynvml", ["pynvml"], pynvml, needs_a_quiet_gpu=True)
    yield Recipe("mitsuba", ["mitsuba", "numpy"], mitsuba, ("Mitsuba", script("cornell_box.py")))
    for version in (3, 1):
        training = script("xgboost_training.py")
        yield Recipe(
            f"xgboost-{version}",
            ["numpy", "scipy", f"xgboost-{version}"],
            partial(numbers, training),
            (f"XGBoost {version}", training),
        )
    for codec in ffmpeg.CODECS:
        for way in ffmpeg.DECODING:
            timed = (f"ffmpeg {codec}, {way}", partial(ffmpeg.timed_decoding, codec, way))
            compare = partial(ffmpeg.compare_decoding, codec, way)
            yield Recipe(f"ffmpeg-{codec}-{way}", ["ffmpeg"], compare, timed, tools=[])
        yield Recipe(f"ffmpeg-{codec}-encode", ["ffmpeg"], partial(ffmpeg.compare_encoding, codec), tools=[])
    inference = ("onnxruntime", partial(resnet, "resnet_inference.py"))
    yield Recipe("onnxruntime", ["numpy", "cuda-13", "onnxruntime", "onnx"], onnxruntime, inference)
    for part in range(NUMBA_PARTS):
        compare = partial(compare_own_tests, "numba_tests.py", f"{part} {NUMBA_PARTS}")
        yield Recipe(f"numba-{part + 1}", ["numba"], compare)
    # The slowest come first.
    for module in Path(__file__).with_name("warp_modules.txt").read_text().split():
        parts = WARP_PARTS.get(module, 1)
        for part in range(parts):
            compare = partial(compare_own_tests, "warp_tests.py", f"{module} {part} {parts}")
            yield Recipe(f"warp-{module}" + f"-{part + 1}" * (parts > 1), ["numpy", "warp"], compare)
