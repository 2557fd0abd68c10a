"""What inspect prints, as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from .contents import Contents
from .libraries import is_nvidias
from .machine import Machine
from .verdict import COMPILES, SECONDS_PER_BYTE, Verdict


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(count: float) -> str:
    return f"{count / 2**20:,.1f} MiB" if count >= 2**20 else f"{count / 2**10:.0f} KiB"


def duration(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds >= 120 else f"{max(seconds, 1):.0f} s"


def amount(images: int, ptx_bytes: int) -> str:
    time = duration(ptx_bytes * SECONDS_PER_BYTE)
    return f"{counted(images, 'image')}, {size(ptx_bytes)} of PTX, about {time} on one core"


def describe_machine(machine: Machine) -> str:
    if machine.problem:
        return f"No GPU: {machine.problem}"
    return f"{', '.join(map(str, machine.gpus))}, with a driver of CUDA {machine.cuda_version}"


def _architectures(contents: Contents) -> list[str]:
    return [target.name for target in contents.targets if not target.ptx_version]


def _ptx(contents: Contents) -> dict[str, list[str]]:
    """The architectures, by version."""
    found: dict[str, list[str]] = {}
    for target in contents.targets:
        if target.ptx_version:
            found.setdefault(str(target.ptx_version / 10), []).append(target.name)
    return found


def _sentence(verdict: Verdict, contents: Contents) -> str:
    if verdict.reasons:
        return f"{verdict.word}: {'; '.join(verdict.reasons)}"
    if not verdict.gpu:
        return f"{verdict.word}, without a GPU"
    text = f"{COMPILES}: {amount(len(verdict.jobs), verdict.ptx_bytes)}" if verdict.jobs else verdict.word
    # NVIDIA's libraries hold images for each kind of GPU, and choose among them.
    if verdict.unusable and not is_nvidias(contents.path.name):
        share = f"{verdict.unusable:,} of its {counted(len(contents.modules), 'image')}"
        text += f"; but it has no code for this GPU in {share}, and fails if it uses one"
    return text


def lines(contents: Contents, verdicts: Sequence[Verdict]) -> Iterator[str]:
    images = [f"{len(contents.modules):,}"] if contents.modules else []
    if pieces := sum(contents.pieces.values()):
        images.append(f"{pieces:,} that it picks or links as it runs")
    rows = [
        ("CUDA", contents.cuda_version or "cannot be told"),
        ("Images", ", and ".join(images)),
        ("Machine code", " ".join(_architectures(contents))),
        *(("PTX", f"{version} for {' '.join(names)}") for version, names in _ptx(contents).items()),
        ("Needs", " ".join(contents.needs)),
        ("May load", " ".join(contents.named)),
        *(
            ("Verdict", f"{f'on {verdict.gpu}, ' if verdicts[1:] else ''}{_sentence(verdict, contents)}")
            for verdict in verdicts
        ),
    ]
    yield str(contents.path)
    yield from (f"  {label:14}{text}" for label, text in rows if text)


def as_json(contents: Contents, verdicts: Sequence[Verdict]) -> dict[str, Any]:
    return {
        "path": str(contents.path),
        "is_64_bit": contents.is_64_bit,
        "cuda_version": contents.cuda_version,
        "images": len(contents.modules),
        "pieces": sum(contents.pieces.values()),
        "architectures": _architectures(contents),
        "ptx": _ptx(contents),
        "needs": contents.needs,
        "may_load": contents.named,
        "verdicts": [
            {
                "gpu": verdict.gpu and verdict.gpu.name,
                "verdict": verdict.word,
                "reasons": verdict.reasons,
                "images_to_compile": len(verdict.jobs),
                "ptx_bytes": verdict.ptx_bytes,
                "unusable_images": verdict.unusable,
            }
            for verdict in verdicts
        ],
    }
