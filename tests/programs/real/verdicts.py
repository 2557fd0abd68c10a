"""Decides whether a program's results under Wine are those of Linux, where they need not be equal."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence

from harness.report import Outcome

Observations = Mapping[str, str]
# Rounding put Mitsuba's image 3e-7 from Linux's. Another seed puts it 0.0034 away.
IMAGE_TOLERANCE = 1e-5
# NVML's queries of sensors and counters, whose answers can change at any moment.
READING = re.compile(
    "Temperature(?!Threshold)|Thermal|Power(Usage|State)|Energy|Performance|GetClock(Info)? "
    "|Clocks?(Event|Throttle)|CurrentClock|FanSpeed|Utilization|Throughput|MemoryInfo|Violation|Samples"
    "|FieldValues|CurrPcie|PcieSpeed"
)


def judge_images(linux: Observations, wine: Observations) -> Outcome:
    """By the root mean square of the differences between their samples."""
    keys = [key for key in linux if key != "noise"]
    first, second = ([float(image[key]) for key in keys] for image in (linux, wine))
    apart = math.dist(first, second) / math.sqrt(len(keys))
    remark = f"the images are {apart:.2g} apart, and two seeds {float(linux['noise']):.2g}"
    problems = [] if apart <= IMAGE_TOLERANCE else [f"{remark}; the limit is {IMAGE_TOLERANCE:g}"]
    return Outcome(problems, remark=remark)


def kind_of(answer: str | None) -> str | None:
    return answer if answer is None or answer.startswith("'error") else "a value"


def judge_answers(linux: Sequence[Observations], wine: Sequence[Observations]) -> Outcome:
    """For several runs of nvml_queries.py on each system.

    An answer that Linux always gives must be the answer of every run under Wine, or of most if it is a
    reading. Where Linux's answer varies, most runs must give a value, or an error that Linux gave too.
    """
    problems, steady, varying = [], {}, 0
    # Linux has no driver models; the conformance tests check our answer.
    for key in (key for key in linux[0] if "DriverModel" not in key):
        expected, got = {run.get(key) for run in linux}, [run.get(key) for run in wine]
        allowed_wrong = (len(wine) - 1) // 2
        if len(expected) > 1:
            varying += 1
            wrong = [answer for answer in got if kind_of(answer) not in map(kind_of, expected)]
        else:
            steady[key] = linux[0][key]
            wrong = [answer for answer in got if answer not in expected]
            allowed_wrong = allowed_wrong if READING.search(key) else 0
        if len(wrong) > allowed_wrong:
            problems.append(
                f"{key}: expected {linux[0][key]}, got {wrong[0]} in {len(wrong)} of {len(wine)} runs"
            )
    functions = {key.split()[0] for key in steady}
    values = sum(kind_of(answer) == "a value" for answer in steady.values())
    remark = f"{len(steady)} equal answers from {len(functions)} functions, {values} of them no error"
    return Outcome(problems if values else ["no answers"], remark=f"{remark}, and {varying} vary")
