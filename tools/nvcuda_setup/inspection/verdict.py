"""Whether a file runs on a GPU, and what the driver must compile for it first."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..base import linux_libraries
from . import libraries
from .contents import Contents
from .images import Image, Target, newest_ptx
from .machine import Gpu, Machine
from .survey import Survey

RUNS, COMPILES, CANNOT, UNKNOWN = "runs as it is", "needs compiling", "cannot run", "unknown"
# What driver 580 takes for a byte of PTX; docs/first-start.md has the measurements.
SECONDS_PER_BYTE = 2.5 / 2**20
CACHE_PER_BYTE = 2.0
MEMORY_PER_BYTE, MEMORY_OF_A_PROCESS = 70, 200 << 20


class Job(NamedTuple):
    path: Path
    image: Image
    ptx_bytes: int
    gpu: Gpu

    def __str__(self) -> str:
        return f"the image at {self.image.offset:#x} of {self.path}"

    @property
    def memory(self) -> int:
        return MEMORY_OF_A_PROCESS + self.image.size + MEMORY_PER_BYTE * self.ptx_bytes


@dataclass
class Verdict:
    gpu: Gpu | None
    reasons: list[str]
    jobs: list[Job] = field(default_factory=list)
    # Of the modules, which a program need not all use.
    unusable: int = 0

    @property
    def word(self) -> str:
        return CANNOT if self.reasons else COMPILES if self.jobs else RUNS if self.gpu else UNKNOWN

    @property
    def ptx_bytes(self) -> int:
        return sum(job.ptx_bytes for job in self.jobs)


def verdicts(contents: Contents, survey: Survey, machine: Machine) -> list[Verdict]:
    """One for each kind of GPU, or one without a GPU."""
    if not contents.is_64_bit:
        return [
            Verdict(gpu, ["it is 32-bit, or for another processor than x86-64"])
            for gpu in machine.gpus or [None]
        ]
    missing = list(_missing_libraries(contents, survey, machine))
    forces_jit = survey.surroundings.is_on("CUDA_FORCE_PTX_JIT")
    return [_on_gpu(contents, machine, gpu, missing, forces_jit) for gpu in machine.gpus] or [
        Verdict(None, missing)
    ]


def _missing_libraries(contents: Contents, survey: Survey, machine: Machine) -> Iterator[str]:
    absent = []
    for name in contents.needs:
        if name.lower() not in libraries.OURS:
            absent += [] if survey.find_dll(name, contents.path) else [name]
        elif (
            machine.gpus
            and (soname := libraries.OURS[name.lower()])
            and not any(map(os.path.isfile, linux_libraries.places(soname)))
        ):
            yield f"a missing library: {name} needs the Linux driver's {soname}"
    if absent:
        yield f"a missing library: no {', '.join(absent)} beside it, among the given paths or in the prefix"


def _on_gpu(
    contents: Contents, machine: Machine, gpu: Gpu, missing: Sequence[str], forces_jit: bool
) -> Verdict:
    verdict = Verdict(gpu, list(missing))
    fitting = {target[:3] for target in contents.targets if target.fits(gpu.architecture)}
    newest = newest_ptx(machine.version)

    def choice(targets: Sequence[Target]) -> Target | None:
        """As the driver's: machine code, or else the PTX for the nearest GPU."""
        usable = (
            target
            for target in targets
            if target[:3] in fitting and forces_jit <= target.ptx_version <= newest
        )
        return max(usable, key=lambda target: (not target.ptx_version, target.architecture), default=None)

    for image in contents.modules:
        if not (target := choice(image.targets)):
            verdict.unusable += 1
        elif target.ptx_version:
            verdict.jobs.append(Job(contents.path, image, target.size, gpu))

    built_with = contents.cuda_version
    has_nothing = contents.targets and not choice(contents.targets)
    if built_with and int(built_with.partition(".")[0]) > machine.version // 1000:
        verdict.reasons.append(
            f"too old a driver: it has CUDA {machine.cuda_version}, and this needs {built_with}"
        )
    elif has_nothing and (oldest := min((ptx for _, ptx, _ in fitting if ptx), default=0)):
        verdict.reasons.append(
            f"too old a driver: it reads PTX up to {newest / 10}, and this has {oldest / 10}"
        )
    elif has_nothing:
        verdict.reasons.append(
            f"no usable code: it has neither machine code nor PTX for sm_{gpu.architecture}"
        )
    return verdict
