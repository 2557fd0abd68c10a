"""Small mocks for a stage folder, a prefix and a Wine build."""

from __future__ import annotations

import os
import shutil
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

TOOLS = Path(__file__).resolve().parents[3] / "tools"
SYSTEM32 = "drive_c/windows/system32"
WINE_INF_TIME = 1700000000
SEVERAL_DLLS = ("nvcuda", "nvml", "nvEncodeAPI64")

USER_REG = r"""WINE REGISTRY Version 2
;; All keys relative to \\User\\S-1-5-21-0-0-0-1000

#arch=win64

[Software\\Wine\\AppDefaults\\game.exe\\DllOverrides] 1700000000
#time=1da1748a0a0a000
"nvcuda"="disabled"

[Software\\Wine\\DllOverrides] 1700000000
#time=1da1748a0a0a000
"d3d11"="native"
"nvcuda"="builtin"

[Software\\Wine\\Fonts] 1700000000
"Caf\xe9"="1"
"""


class Result(NamedTuple):
    status: int
    out: str
    err: str


def write(path: Path, content: str | bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def pe_file(machine: int = 0x8664, flags: int = 0x2022, body: bytes = b"code") -> bytes:
    headers = struct.pack("<2s58xI4sHH12xHH", b"MZ", 64, b"PE\0\0", machine, 1, 0, flags)
    return headers + struct.pack("<16xII16x", len(body), len(headers) + 40) + body


def make_stage(path: Path, version: str = "0.1.0", dlls: Sequence[str] = ("nvcuda",)) -> Path:
    write(path / "VERSION", f"{version}\n")
    write(path / "DLLS", "".join(f"{dll}\n" for dll in dlls))
    for dll in dlls:
        content = version if dll == "nvcuda" else f"{dll} {version}"
        write(path / f"native/{dll}.dll", f"native {content}")
        write(path / f"x86_64-windows/{dll}.dll", f"builtin {content}")
    write(path / "x86_64-unix/nvbridge.so", f"unix {version}")
    for name in ("nvidia-smi.exe", "x86_64-windows/nvidia-smi.exe", "x86_64-unix/nvidia-smi.so"):
        write(path / name, f"{name} {version}")
    return path


def copy_installer(folder: Path) -> Path:
    shutil.copytree(
        TOOLS / "nvcuda_setup", folder / "nvcuda_setup", ignore=shutil.ignore_patterns("__pycache__")
    )
    return Path(shutil.copy(TOOLS / "nvcuda-setup", folder))


def make_prefix(path: Path, arch: str = "win64") -> Path:
    (path / SYSTEM32).mkdir(parents=True)
    write(
        path / "system.reg", f"WINE REGISTRY Version 2\n;; All keys relative to \\\\Machine\n\n#arch={arch}\n"
    )
    write(path / "user.reg", USER_REG)
    write(path / ".update-timestamp", f"{WINE_INF_TIME}\r\n")
    (path / "dosdevices").mkdir()
    (path / "dosdevices/c:").symlink_to("../drive_c")
    return path


def make_wine(root: Path, inf_time: int = WINE_INF_TIME, dlls: str = "lib/wine", name: str = "wine") -> Path:
    """Returns a wine program that only leaves a file named *.ran beside itself."""
    os.utime(write(root / "share/wine/wine.inf", "[version]\n"), (inf_time, inf_time))
    write(root / dlls / "x86_64-unix/ntdll.so", "ntdll")
    write(root / dlls / "x86_64-windows/ntdll.dll", "ntdll")
    program = write(root / "bin" / name, '#!/bin/sh\n: >"$0.ran"\n')
    program.chmod(0o755)
    return program


def snapshot(folder: Path) -> dict[str, object]:
    """Every name under the folder, with its link target, or its mode and content."""

    def describe(path: Path) -> object:
        if path.is_symlink():
            return os.readlink(path)
        return path.stat().st_mode, path.read_bytes() if path.is_file() else None

    return {str(path.relative_to(folder)): describe(path) for path in folder.rglob("*")}


def assert_refused(result: Result, cause: str) -> None:
    assert result.status == 1
    assert cause in result.err
    assert result.err.count("\n") == 1
    assert not result.out
