"""The folder that holds the files to install."""

from __future__ import annotations

import ctypes
import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import SetupError

BUILD_ID = re.compile(rb"(\d+\.\d+\.\d+-[0-9a-f]{16})\0")
UNIX_LIBRARY = "x86_64-unix/nvbridge.so"
DOCTOR_PROGRAM = "nvcuda-doctor.exe"
SMI_PROGRAM, SMI_LIBRARY = "nvidia-smi.exe", "x86_64-unix/nvidia-smi.so"
# Where programs look besides system32.
FURTHER_COPIES = {
    name: f"C:/Program Files/NVIDIA Corporation/NVSMI/{name}" for name in ("nvml.dll", SMI_PROGRAM)
}


@dataclass(frozen=True)
class Stage:
    path: Path

    @property
    def version(self) -> str:
        return self.read("VERSION").decode(errors="replace").strip()

    @property
    def dlls(self) -> list[str]:
        """The names of our DLLs, without .dll. Each DLL comes after the DLLs that it imports."""
        return self.read("DLLS").decode(errors="replace").split()

    @property
    def siblings(self) -> list[str]:
        """The DLLs that CUDA works without."""
        return [dll for dll in self.dlls if dll not in ("nvbridge", "nvcuda")]

    @property
    def runtime_wheel(self) -> list[str]:
        """The requirement, platform and SHA-256 of NVIDIA's Linux runtime."""
        return self.read("RUNTIME").decode(errors="replace").split()

    @property
    def downloads(self) -> Path | None:
        """The source tree's .deps folder, of the same owner: anybody may write above an unpacked release."""
        owner = self.path.stat().st_uid
        trees = (tree for tree in list(self.path.parents)[:2] if (tree / "configure.ac").is_file())
        return next((tree / ".deps" for tree in trees if tree.stat().st_uid == owner), None)

    def for_prefix(self) -> dict[str, bytes]:
        """The contents, by name in the record. The unix library is first, so that no DLL ever lacks it."""
        names = [UNIX_LIBRARY, *(f"native/{dll}.dll" for dll in self.dlls), SMI_LIBRARY, SMI_PROGRAM]
        contents = {Path(name).name: self.read(name) for name in names}
        return contents | {copy: contents[name] for name, copy in FURTHER_COPIES.items() if name in contents}

    def for_wine_build(self) -> dict[str, bytes]:
        """The contents, by path in the Wine build's library folder."""
        names = [UNIX_LIBRARY, *(f"x86_64-windows/{dll}.dll" for dll in self.dlls)]
        return {name: self.read(name) for name in [*names, SMI_LIBRARY, f"x86_64-windows/{SMI_PROGRAM}"]}

    def read(self, name: str) -> bytes:
        return self.file(name).read_bytes()

    def file(self, name: str) -> Path:
        if not (self.path / name).is_file():
            raise SetupError(f"{self.path / name} is missing; build wine-nvcuda or unpack the release again")
        return self.path / name


def build_id(path: Path) -> str | None:
    """The version and interface hash in a binary of ours. None for any other file."""
    found = BUILD_ID.search(path.read_bytes()) if os.access(path, os.R_OK) else None
    return found[1].decode() if found else None


def find_stage() -> Stage:
    here = Path(__file__).resolve().parents[2]
    for folder in (here, here.parent / "build/stage", here.parent / "stage"):
        if (folder / "VERSION").is_file():
            return Stage(folder)
    raise SetupError(f"there is nothing to install in {here}; build it first with tools/bootstrap")


def c_library() -> ctypes.CDLL:
    """The code that nvcuda-setup shares with the DLLs: the image parser and the cgroup reader."""
    try:
        return ctypes.CDLL(str(find_stage().file("nvcuda-setup.so")))
    except OSError as error:
        raise SetupError(f"cannot load nvcuda-setup.so: {error}") from None
