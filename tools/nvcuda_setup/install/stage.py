"""The folder that holds the files to install."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..base.errors import SetupError

UNIX_LIBRARY = "x86_64-unix/nvcuda.so"
DOCTOR_PROGRAM = "nvcuda-doctor.exe"
# Where programs look besides system32.
FURTHER_COPIES = {"nvml.dll": "C:/Program Files/NVIDIA Corporation/NVSMI/nvml.dll"}


@dataclass(frozen=True)
class Stage:
    path: Path

    @property
    def version(self) -> str:
        return self.read("VERSION").decode(errors="replace").strip()

    @property
    def dlls(self) -> list[str]:
        """Their names without .dll. Each comes after those that it needs."""
        return self.read("DLLS").decode(errors="replace").split()

    def for_prefix(self) -> dict[str, bytes]:
        """By name in the record. The unix library is first, so that no DLL is ever there without it."""
        names = [UNIX_LIBRARY, *(f"native/{dll}.dll" for dll in self.dlls)]
        contents = {Path(name).name: self.read(name) for name in names}
        return contents | {copy: contents[name] for name, copy in FURTHER_COPIES.items() if name in contents}

    def for_wine_build(self) -> dict[str, bytes]:
        """By path in the build's folder of libraries."""
        names = [UNIX_LIBRARY, *(f"x86_64-windows/{dll}.dll" for dll in self.dlls)]
        return {name: self.read(name) for name in names}

    def read(self, name: str) -> bytes:
        return self.file(name).read_bytes()

    def file(self, name: str) -> Path:
        if not (self.path / name).is_file():
            raise SetupError(f"{self.path / name} is missing; build wine-nvcuda or unpack the release again")
        return self.path / name


def find_stage() -> Stage:
    here = Path(__file__).resolve().parents[2]
    for folder in (here, here.parent / "build/stage", here.parent / "stage"):
        if (folder / "VERSION").is_file():
            return Stage(folder)
    raise SetupError(f"there is nothing to install in {here}; build it first with tools/bootstrap")
