"""What is being qualified: the build, the GPU, and each Wine."""

from __future__ import annotations

import argparse
import hashlib
import importlib.util
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from harness.hosts import Linux, Prefix
from harness.runner import select_mock_driver

from . import reasons
from .results import all_jobs

MOCK = "mock driver"


def digest(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()[:16]


def describe_machine(args: argparse.Namespace) -> dict[str, str]:
    """Results belong on one page only if all of this is the same, but for the commit."""
    linux = Linux(select_mock_driver(args.build) if args.mock else {})
    run = linux.run(sys.executable, "-I", str(Path(__file__).with_name("gpu.py")))
    if run.status:
        cause = run.stderr.strip().rpartition("\n")[2]
        raise SystemExit(f"Linux has no working GPU ({cause}). --mock-driver tries this command without one.")
    gpu, driver = run.stdout.splitlines()
    stage = args.build / "stage"
    product = sorted(path for path in stage.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {
        "version": (stage / "VERSION").read_text().strip(),
        "commit": (args.build / "testbin/COMMIT").read_text().strip(),
        "build": digest(*(path.read_bytes() for path in product)),
        "list of parts": digest(repr([(name, list(job.tests)) for name, job in all_jobs()]).encode()),
        "GPU": MOCK if args.mock else gpu,
        "driver": driver,
        "number of cores": str(len(os.sched_getaffinity(0))),
        "number of rounds": str(args.repeat),
    }


def find_wine(args: argparse.Namespace, name: str) -> str:
    """Takes what nvcuda-setup takes, so also the folder of a Proton."""
    sys.path.append(str(args.build / "stage"))
    from nvcuda_setup.base.errors import SetupError
    from nvcuda_setup.wine.build import find_program

    try:
        return str(find_program(name))
    except SetupError as error:
        raise SystemExit(str(error)) from None


@dataclass(frozen=True)
class Wine:
    prefix: Prefix
    key: str
    label: str
    major_version: str
    obstacles: frozenset[str]


def wine_label(version: str, program: Path, is_wow64: bool) -> str:
    """Only the numbers, since a build's full version may hold its builder's words."""
    label = "Wine " + re.findall(r"\d+\.\d+", version)[0]
    top = program.resolve().parent.parent.parent
    if (top / "proton").is_file() and (top / "version").is_file():
        release = re.findall(r"GE-Proton\d+-\d+|\d+\.\d+-\d+", (top / "version").read_text(errors="replace"))
        label = "".join(release[:1]) if release and "GE" in release[0] else " ".join(["Proton", *release[:1]])
    return label + " WoW64" * is_wow64


def describe_wine(args: argparse.Namespace, prefix: Prefix) -> Wine:
    from nvcuda_setup.wine.wow64 import step_for_wine

    has_32_bit_windows = prefix.system32.with_name("syswow64").joinpath("kernel32.dll").exists()
    is_wow64 = has_32_bit_windows and not step_for_wine(prefix.wine, os.environ)
    label = wine_label(prefix.name, prefix.wine, is_wow64)
    lacks = {
        reasons.OLD_WINE: prefix.major_version < 11 and "Proton" not in label,
        reasons.NO_GPU: args.mock,
        reasons.NO_DISPLAY: not os.environ.get("DISPLAY"),
        reasons.NO_GRAPHICS: not (prefix.system32 / "winex11.drv").exists(),
        reasons.NO_DXVK: not args.dxvk,
        reasons.NO_WOW64: not is_wow64,
        reasons.NO_PYTEST: not importlib.util.find_spec("pytest"),
    }
    return Wine(
        prefix,
        digest(os.fsencode(prefix.wine.resolve()), prefix.name.encode(), label.encode()),
        label,
        re.findall(r"\d+", prefix.name)[0],
        frozenset(reason for reason, applies in lacks.items() if applies),
    )
