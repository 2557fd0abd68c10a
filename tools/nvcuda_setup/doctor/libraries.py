"""Which copy of each library was loaded, and which other copies exist."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..base import linux_libraries
from ..base.files import any_case
from ..install.stage import build_id
from ..wine.prefix import Prefix
from .probe_result import ProbeResult


@dataclass(frozen=True)
class Copies:
    loaded: Path | None
    unused: list[Path]


@dataclass(frozen=True)
class Libraries:
    dll: Copies
    bridge: Copies
    unix_library: Copies
    libcuda: Copies


def find_libraries(probe: ProbeResult, prefix: Prefix) -> Libraries:
    return Libraries(
        find_dll("nvcuda", probe, prefix),
        _copies(probe.mapped, r"nvbridge\.dll", _wine_places(probe, prefix, "x86_64-windows/nvbridge.dll")),
        _copies(probe.mapped, r"nvbridge\.so", _wine_places(probe, prefix, "x86_64-unix/nvbridge.so")),
        _copies(probe.mapped, r"libcuda\.so.*", linux_libraries.places("libcuda.so.1")),
    )


def find_dll(dll: str, probe: ProbeResult, prefix: Prefix) -> Copies:
    places = _wine_places(probe, prefix, f"x86_64-windows/{dll}.dll", f"x86_64-unix/{dll}.dll.so")
    if not (name := probe.value("dll")):
        return _copies([], "", places)
    # GetModuleFileName says system32 even for a builtin DLL, so the process's mappings come first.
    return _copies(probe.mapped, rf"{dll}\.dll(\.so)?", places, [Path(os.path.realpath(name))])


def loader_reason(library: Path) -> str | None:
    """dlopen's error for our unix library, which Wine hides. Loads it in a child, since it may crash."""
    if not build_id(library):
        return None
    code = "import ctypes, sys\ntry: ctypes.CDLL(sys.argv[1])\nexcept OSError as error: print(error)"
    return os.fsdecode(
        subprocess.run([sys.executable, "-I", "-c", code, library], capture_output=True).stdout
    ).strip()


def driver_version(libcuda: Path) -> str | None:
    found = re.fullmatch(r"libcuda\.so\.(\d{3,}(?:\.\d+)+)", libcuda.name)
    return found[1] if found else None


def _copies(mapped: list[Path], name: str, places: Iterable[Path], named: Iterable[Path] = ()) -> Copies:
    present = dict.fromkeys(place.resolve() for place in places if os.path.isfile(place))
    winners = [path for path in mapped if path in present or re.fullmatch(name, path.name, re.IGNORECASE)]
    loaded = next(iter([*winners, *named]), None)
    return Copies(loaded, [path for path in present if path != loaded])


def _wine_places(probe: ProbeResult, prefix: Prefix, *names: str) -> Iterator[Path]:
    builds = [path.parent.parent for path in probe.mapped if path.name == "ntdll.so"]
    builds += [Path(folder) for folder in os.environ.get("WINEDLLPATH", "").split(":") if folder]
    yield any_case(prefix.system32, Path(names[0]).name)
    yield from (build / place for build in builds for name in names for place in (name, Path(name).name))
