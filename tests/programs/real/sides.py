"""Runs a fetched program, or a script of this folder, on Linux or under Wine."""

from __future__ import annotations

import filecmp
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.hosts import HANG_SECONDS, Prefix, Run
from harness.runner import Hosts

SITE = Path(__file__).with_name("site")
# Windows' Python cannot start with files as its output. Nothing waits for the end of the pipe, since Wine's
# services may inherit it.
THROUGH_A_PIPE = ("bash", "-c", 'exec "$@" > >(cat) 2>&1', "bash")
# NumPy and onnxruntime need more of Microsoft's C and C++ libraries than Wine has. Python brings them.
MICROSOFTS_DLLS = "ucrtbase,msvcp140,msvcp140_1,msvcp140_atomic_wait,vcruntime140,vcruntime140_1,vcomp140=n,b"


def install_microsofts_ucrt(prefix: Prefix, deps: Path) -> None:
    """Wine 11 takes ucrtbase.dll only from system32, as it was when the prefix started. This restarts it."""
    if not (microsofts := deps / "windows-python/ucrtbase.dll").exists():
        return
    if not filecmp.cmp(microsofts, installed := prefix.system32 / microsofts.name):
        prefix.stop()
        installed.unlink()
        shutil.copy(microsofts, installed)
        prefix.boot()


@dataclass
class Trial:
    run: Run
    # The seconds of the part that the program timed itself, if any.
    work_seconds: float | None = None
    # Into our DLLs, by function.
    calls: Counter[str] = field(default_factory=Counter)


def label_folder(deps: Path, label: str, system: str) -> Path:
    """A label of wheels.lock is for one system, or for both."""
    return own if (own := deps / f"{label}-{system}").exists() else deps / label


@dataclass(frozen=True)
class Side:
    hosts: Hosts
    deps: Path
    labels: Sequence[str]
    # A timed run has default settings, so its calls are not counted.
    is_timed: bool = False
    system = ""

    @property
    def folders(self) -> list[Path]:
        return [label_folder(self.deps, label, self.system) for label in self.labels]

    def settings(self) -> dict[str, str]:
        """Neither side may skip a compiler by finding the other's results."""
        caches = self.hosts.wine.path / f"caches-{self.system}"
        names = {"CUDA_CACHE_PATH": "jit", "WARP_CACHE_PATH": "warp", "DRJIT_CACHE_DIR": "drjit"}
        return {variable: str(caches / name) for variable, name in names.items()}

    def start(self, program: Path, args: Sequence[str], env: Mapping[str, str]) -> Run:
        raise NotImplementedError

    def run(self, program: Path, *args: str, env: Mapping[str, str] | None = None) -> Trial:
        run = self.start(program, args, {**self.settings(), **(env or {})})
        work = run.observations.pop("seconds", None)
        return Trial(run, float(work) if work else None)

    def script(self, name: str, *args: str) -> Trial:
        python = self.deps / (
            "linux-python/bin/python" if self.system == "linux" else "windows-python/python"
        )
        return self.run(python, "-P", str(Path(__file__).with_name(name)), *args)


class LinuxSide(Side):
    system = "linux"

    def start(self, program: Path, args: Sequence[str], env: Mapping[str, str]) -> Run:
        libraries = [str(path) for folder in self.folders for path in folder.glob("nvidia/*/lib")]
        inherited = self.hosts.linux.environment().get("LD_LIBRARY_PATH")
        paths = {
            "PYTHONPATH": os.pathsep.join(map(str, [SITE, *self.folders])),
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [*libraries, inherited])),
        }
        return self.hosts.linux.run(program, *args, env={**env, **paths}, timeout=HANG_SECONDS)


class WineSide(Side):
    system = "windows"

    def start(self, program: Path, args: Sequence[str], env: Mapping[str, str]) -> Run:
        libraries = {path.parent for folder in self.folders for path in folder.glob("nvidia/*/bin/**/*.dll")}
        paths = {
            "PYTHONPATH": ";".join(f"Z:{folder}" for folder in [SITE, *self.folders]),
            "WINEPATH": ";".join(f"Z:{folder}" for folder in [program.parent, *sorted(libraries)]),
            "WINEDLLOVERRIDES": f"{self.hosts.wine.env['WINEDLLOVERRIDES']};{MICROSOFTS_DLLS}",
        }
        return self.hosts.wine.run(
            program, *args, env={**env, **paths}, timeout=HANG_SECONDS, launcher=THROUGH_A_PIPE
        )

    def run(self, program: Path, *args: str, env: Mapping[str, str] | None = None) -> Trial:
        if self.is_timed:
            return super().run(program, *args, env=env)
        with tempfile.TemporaryDirectory() as stats:
            trial = super().run(program, *args, env={**(env or {}), "NVCUDA_STATS": stats})
            command = [sys.executable, self.hosts.build / "stage/nvcuda-setup", "stats", "--json", stats]
            for process in (
                json.loads(subprocess.check_output(command))["processes"] if os.listdir(stats) else ()
            ):
                trial.calls.update({row["name"]: row["calls"] for row in process["functions"]})
        return trial
