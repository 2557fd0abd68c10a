"""Reads the header of a Windows program or DLL."""

from __future__ import annotations

import os
import struct
from pathlib import Path
from typing import NamedTuple

MACHINE_I386 = 0x14C
MACHINE_AMD64 = 0x8664
IMAGE_FILE_DLL = 0x2000
WINE_SIGNATURES = (b"Wine builtin DLL", b"Wine placeholder DLL")
WINE_SIGNATURE_OFFSET = 0x40


class Header(NamedTuple):
    machine: int
    is_dll: bool
    is_whole: bool


def is_wine_builtin(path: Path) -> bool:
    if path.name.endswith(".dll.so"):
        return True
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return file.read(2 * WINE_SIGNATURE_OFFSET).startswith(WINE_SIGNATURES, WINE_SIGNATURE_OFFSET)


def read_header(path: Path) -> Header | None:
    """None if the file is not in PE format."""
    with path.open("rb") as file:
        try:
            magic, offset = struct.unpack("<2s58xI", file.read(64))
            file.seek(offset)
            signature, machine, count, optional_size, flags = struct.unpack("<4sHH12xHH", file.read(24))
            if magic != b"MZ" or signature != b"PE\0\0":
                return None
            file.seek(offset + 24 + optional_size)
            sections = [struct.unpack("<16xII16x", file.read(40)) for _ in range(count)]
        except struct.error:
            return None
    is_whole = all(start + size <= path.stat().st_size for size, start in sections if size)
    return Header(machine, bool(flags & IMAGE_FILE_DLL), is_whole)
