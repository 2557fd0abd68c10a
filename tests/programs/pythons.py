"""Runs a script of this folder with Linux's Python or with Windows', on fetched wheels."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.hosts import Run
from harness.runner import Hosts

# Windows' Python cannot start with files as its output. Nothing waits for the end of the pipe, since Wine's
# services may inherit it.
THROUGH_A_PIPE = ("bash", "-c", 'exec "$@" > >(cat) 2>&1', "bash")
# NumPy and onnxruntime need more of Microsoft's C and C++ libraries than Wine has. Python brings them.
MICROSOFTS_DLLS = "ucrtbase,msvcp140,msvcp140_1,msvcp140_atomic_wait,vcruntime140,vcruntime140_1,vcomp140=n,b"


@dataclass(frozen=True)
class Pythons:
    hosts: Hosts
    deps: Path

    def folders(self, labels: Sequence[str], system: str) -> list[Path]:
        """A label of wheels.lock is for one system, or for both."""
        return [
            own if (own := self.deps / f"{label}-{system}").exists() else self.deps / label
            for label in labels
        ]

    def settings(self, system: str) -> dict[str, str]:
        """Neither side may skip a compiler by finding the other's results."""
        caches = self.hosts.wine.path / f"caches-{system}"
        return {"CUDA_CACHE_PATH": str(caches / "jit"), "WARP_CACHE_PATH": str(caches / "warp")}

    def on_linux(self, labels: Sequence[str], script: str, *args: str) -> Run:
        folders = self.folders(labels, "linux")
        libraries = [str(path) for folder in folders for path in folder.glob("nvidia/*/lib")]
        inherited = self.hosts.linux.environment().get("LD_LIBRARY_PATH")
        env = {
            **self.settings("linux"),
            "PYTHONPATH": os.pathsep.join(map(str, folders)),
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [*libraries, inherited])),
        }
        python = self.deps / "linux-python/bin/python"
        return self.hosts.linux.run(python, "-P", str(Path(__file__).with_name(script)), *args, env=env)

    def on_wine(self, labels: Sequence[str], script: str, *args: str) -> Run:
        folders, home = self.folders(labels, "windows"), self.deps / "windows-python"
        libraries = {path.parent for folder in folders for path in folder.glob("nvidia/*/bin/**/*.dll")}
        env = {
            **self.settings("windows"),
            "PYTHONPATH": ";".join(f"Z:{folder}" for folder in folders),
            "WINEPATH": ";".join(f"Z:{folder}" for folder in [home, *sorted(libraries)]),
            "WINEDLLOVERRIDES": f"{self.hosts.wine.env['WINEDLLOVERRIDES']};{MICROSOFTS_DLLS}",
        }
        command = (home / "python", "-P", str(Path(__file__).with_name(script)), *args)
        return self.hosts.wine.run(*command, env=env, launcher=THROUGH_A_PIPE)
