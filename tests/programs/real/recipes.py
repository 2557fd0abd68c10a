"""How each program is run, and what must be equal."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from harness.judge import differences
from harness.report import Outcome

from .comparison import Comparison, checked
from .sides import Side, Trial
from .verdicts import judge_answers, judge_images

PYTHONS = ["linux-python", "windows-python"]
NUMBA_PARTS = 16
CLIPS = {
    "h264": ["-pix_fmt", "yuv420p", "-c:v", "libx264", "-preset", "superfast"],
    "hevc": ["-pix_fmt", "yuv420p10le", "-c:v", "libx265", "-preset", "ultrafast"],
}
CLIP_FRAMES, CLIP_LOOPS = 30, 20
# As multiples of Linux's frame rate and time.
FFMPEG_RATE_TARGET, MITSUBA_TIME_TARGET = 0.97, 1.03
# What goes before and after the input.
DECODING = {
    "hwaccel": ("-hwaccel cuda", ""),
    "scale": (
        "-hwaccel cuda -hwaccel_output_format cuda",
        "-vf scale_cuda=1920:1080,hwdownload,format={format}",
    ),
    "cuvid": ("-c:v {codec}_cuvid", ""),
}


class Recipe(NamedTuple):
    name: str
    labels: list[str]  # of wheels.lock
    compare: Callable[[Comparison], Outcome]
    # Whether it may run beside other programs. A timed program runs alone.
    shares_the_machine: bool = False
    tools: list[str] = PYTHONS
    # The target for the work's time, as a multiple of Linux's. A miss is flagged, and fails nothing.
    target: float | None = None


def pynvml(comparison: Comparison) -> Outcome:
    comparison.rounds = 5
    comparison.in_turns(lambda side: side.script("nvml_queries.py"))
    return judge_answers(*([pair[side].run.observations for pair in comparison.timed] for side in (0, 1)))


def numbers(script: str, comparison: Comparison, *args: str) -> Outcome:
    """The host code comes from two compilers, so they may differ in their last digits."""
    linux, wine = (
        trial.run.observations for trial in comparison.in_turns(lambda side: side.script(script, *args))
    )
    furthest = max(abs(float(text) - float(wine[key])) for key, text in linux.items())
    return Outcome(
        differences(linux, wine, 1e-5), remark=f"{len(linux)} numbers, at most {furthest:.2g} apart"
    )


def onnxruntime(comparison: Comparison) -> Outcome:
    model = str(comparison.wine.hosts.wine.path / "resnet50.onnx")
    checked(comparison.linux.script("resnet_model.py", model))
    return numbers("resnet_inference.py", comparison, model)


def own_tests(script: str, part: str, comparison: Comparison) -> Outcome:
    """Each test must end as on Linux, unless the program itself skips it on Windows."""
    trials = comparison.once(lambda side: side.script(script, *part.split()), together=True)
    linux, wine = (trial.run.observations for trial in trials)
    ran = {name: ending for name, ending in wine.items() if ending != "skipped"}
    lost = [name for name, ending in linux.items() if ending == "passed" and name not in ran]
    endings = Counter(wine.values())
    # Some are for Windows alone.
    expected = {name: linux.get(name, "absent").replace("skipped", "passed") for name in ran}
    problems = differences(expected, ran)
    problems += (f"{name} did not run" for name in lost if name not in wine)
    return Outcome(
        problems if endings["passed"] else ["no test passes"],
        skipped_parts=[f"{name}, which the program skips only on Windows" for name in lost],
        log=str(trials[1].run)[-6000:],
        remark="{passed} tests pass, {failed} fail as on Linux, {skipped} skip".format_map(endings),
    )


def mitsuba(comparison: Comparison) -> Outcome:
    linux, wine = (
        trial.run.observations for trial in comparison.in_turns(lambda side: side.script("cornell_box.py"))
    )
    problems = [] if comparison.timed[0][1].calls["optixLaunch"] else ["OptiX was not used"]
    return Outcome(problems) + judge_images(linux, wine)


def run_ffmpeg(side: Side, *args: str) -> Trial:
    [program] = side.folders[0].glob("imageio_ffmpeg/binaries/ffmpeg-*")
    options = ["-nostdin", "-hide_banner", "-stats_period", "0.02"]
    trial = side.run(Path(str(program).removesuffix(".exe")), *options, *args)
    trial.work_seconds = decoding_seconds(trial.run.stdout + trial.run.stderr)
    return trial


def decoding_seconds(log: str) -> float | None:
    """For the long clip, at its rate up to the last loop. Destroying a decoder waits for up to 0.25 s."""
    seconds = None
    for frames, minutes, rest in re.findall(r"frame= *(\d+) .*?elapsed=0:(\d+):([\d.]+)", log):
        if 0 < int(frames) <= CLIP_FRAMES * (CLIP_LOOPS - 1):
            seconds = (60 * int(minutes) + float(rest)) * CLIP_FRAMES * CLIP_LOOPS / int(frames)
    return seconds


def ffmpeg(codec: str, way: str, comparison: Comparison) -> Outcome:
    short, long = (str(comparison.wine.hosts.wine.path / f"{name}-{codec}.mp4") for name in ("short", "long"))
    if not Path(long).exists():
        source = ["-f", "lavfi", "-i", "testsrc2=3840x2160", "-frames:v", str(CLIP_FRAMES)]
        checked(run_ffmpeg(comparison.linux, *source, *CLIPS[codec], short))
        checked(
            run_ffmpeg(comparison.linux, "-stream_loop", str(CLIP_LOOPS - 1), "-i", short, "-c", "copy", long)
        )
    before, after = (
        text.format(codec=codec, format="nv12" if codec == "h264" else "p010le").split()
        for text in DECODING[way]
    )

    def decode(clip: str, output: str, side: Side) -> Trial:
        return run_ffmpeg(side, *before, "-i", clip, *after, "-f", output, "-")

    trials = comparison.once(partial(decode, short, "md5"), together=True)
    linux, wine = (re.findall(r"MD5=\w+", trial.run.stdout) for trial in trials)
    problems = [] if linux and linux == wine else [f"Linux has {linux}, and Wine {wine}"]
    # ffmpeg falls back to the CPU with no error.
    if trials[1].calls["cuvidDecodePicture"] < CLIP_FRAMES:
        problems.append("the GPU did not decode every frame")
    comparison.in_turns(partial(decode, long, "null"))
    rates = [
        CLIP_FRAMES * CLIP_LOOPS / seconds for seconds in comparison.medians(lambda trial: trial.work_seconds)
    ]
    return Outcome(problems, remark=f"equal MD5s, {rates[1]:.0f} frames a second against {rates[0]:.0f}")


def all_recipes() -> Iterator[Recipe]:
    yield Recipe("pynvml", ["pynvml"], pynvml)
    for codec in CLIPS:
        for way in DECODING:
            yield Recipe(
                f"ffmpeg-{codec}-{way}",
                ["ffmpeg"],
                partial(ffmpeg, codec, way),
                tools=[],
                target=1 / FFMPEG_RATE_TARGET,
            )
    yield Recipe("mitsuba", ["mitsuba", "numpy"], mitsuba, target=MITSUBA_TIME_TARGET)
    yield Recipe("onnxruntime", ["numpy", "cuda-13", "onnxruntime", "onnx"], onnxruntime)
    for version in (3, 1):
        yield Recipe(
            f"xgboost-{version}",
            ["numpy", "scipy", f"xgboost-{version}"],
            partial(numbers, "xgboost_training.py"),
        )
    for part in range(NUMBA_PARTS):
        yield Recipe(
            f"numba-{part + 1}",
            ["numba"],
            partial(own_tests, "numba_tests.py", f"{part} {NUMBA_PARTS}"),
            True,
        )
    for module in Path(__file__).with_name("warp_modules.txt").read_text().split():
        yield Recipe(f"warp-{module}", ["numpy", "warp"], partial(own_tests, "warp_tests.py", module), True)
