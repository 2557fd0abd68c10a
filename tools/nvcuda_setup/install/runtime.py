"""Finds NVIDIA's Linux runtime, to which nvcudart_hybrid64.dll forwards."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..base import linux_libraries, processes
from ..base.errors import SetupError
from .stage import Stage

SONAME = "libcudart.so.13"
IN_A_WHEEL = f"nvidia/cu13/lib/{SONAME}"
TOOLKITS = ("usr/local/cuda*", "opt/cuda*")
VERSIONS = range(13000, 14000)
# Nothing but the library itself knows its version.
ASK_VERSION = (
    "import ctypes, sys; version = ctypes.c_int()\n"
    "sys.excepthook = lambda kind, error, trace: print(error, file=sys.stderr)\n"
    "ctypes.CDLL(sys.argv[1]).cudaRuntimeGetVersion(ctypes.byref(version)); print(version.value)"
)
TIMEOUT_SECONDS = 60


class Runtime(NamedTuple):
    version: int
    origin: str
    content: bytes

    def __str__(self) -> str:
        return f"NVIDIA's Linux runtime {version_name(self.version)}, from {self.origin}"


def version_name(version: int) -> str:
    return f"{version // 1000}.{version % 1000 // 10}"


def pinned_version(stage: Stage) -> int:
    """The version of the pinned wheel, whose functions our hybrid DLL was generated for."""
    major, minor, *_ = stage.runtime_wheel[0].partition("==")[2].split(".")
    return int(major) * 1000 + int(minor) * 10


def read(path: Path, origin: str = "") -> Runtime:
    content = path.read_bytes()
    command = [sys.executable, "-I", "-c", ASK_VERSION, str(path.absolute())]
    status, output = processes.run(command, os.environ, TIMEOUT_SECONDS, f"{path} hangs when it is loaded")
    if status:
        raise SetupError(f"{path} is not a {SONAME} that loads here: {output or 'it is damaged'}")
    if (version := int(output.split()[-1])) not in VERSIONS:
        raise SetupError(f"{path} is not CUDA 13's runtime; it gives the version {version}")
    return Runtime(version, origin or str(path), content)


def _places(stage: Stage, root: Path = Path("/")) -> Iterator[Path]:
    if downloads := stage.downloads:
        yield downloads / "runtime" / IN_A_WHEEL
    yield from linux_libraries.places(SONAME)
    named = [
        Path(folder)
        for name in ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX")
        if (folder := os.environ.get(name))
    ]
    for toolkit in [*named, *(found for pattern in TOOLKITS for found in sorted(root.glob(pattern)))]:
        yield from (toolkit / folder / SONAME for folder in ("lib64", "lib"))
    yield from (Path(folder, IN_A_WHEEL) for folder in sys.path)


def newest(stage: Stage, installed: Path) -> Runtime | None:
    """The newest runtime on this machine that loads, counting the one already installed."""
    found = []
    # A relative place would load whatever the current folder holds.
    places = (path for path in [installed, *_places(stage)] if path.is_absolute() and os.path.isfile(path))
    for path in dict.fromkeys(path.resolve() for path in places):
        try:
            found.append(read(path))
        except (SetupError, OSError):
            continue
    return max(found, key=lambda runtime: runtime.version, default=None)


def download(stage: Stage) -> Runtime:
    requirement, platform, sha256 = stage.runtime_wheel
    with tempfile.TemporaryDirectory(prefix="nvcuda-setup-") as scratch:
        pinned = Path(scratch, "requirements.txt")
        pinned.write_text(f"{requirement} --hash=sha256:{sha256}\n")
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps"]
        pip += ["--only-binary=:all:", f"--platform={platform}", "--retries=1", "--dest=.", "-r", pinned.name]
        if subprocess.run(pip, cwd=scratch, stdin=subprocess.DEVNULL).returncode:
            raise SetupError("pip says why above")
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            path = Path(wheel.extract(IN_A_WHEEL, scratch))
        return read(path, requirement)
