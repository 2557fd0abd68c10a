"""Gives the bytes of a file that may be compressed, in bounded memory."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import mmap
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ..base.errors import SetupError

MAX_UNPACKED = 128 << 20
TOO_LARGE = f"it unpacks to more than {MAX_UNPACKED >> 20} MiB"
# Imported only when needed, since Python can be built without each.
MODULES = {".gz": "gzip", ".xz": "lzma", ".lzma": "lzma", ".bz2": "bz2"}
ZSTD = {".zst", ".zstd"}
UNREAD = {".lz4", ".lz", ".br", ".zlib", ".zip", ".7z"}
SUFFIXES = {*MODULES, *ZSTD, *UNREAD}
ZSTD_ERROR_DESTINATION_TOO_SMALL = 70
MAP_NORESERVE = 0x4000


def mapped(file: BinaryIO, offset: int, size: int) -> mmap.mmap:
    """A private mapping, writable because ctypes requires that. The size may exceed the RAM."""
    return mmap.mmap(file.fileno(), size, mmap.MAP_PRIVATE | MAP_NORESERVE, offset=offset)


@contextlib.contextmanager
def unpacked(path: Path) -> Iterator[tuple[mmap.mmap, int]]:
    """Yields a mapping that starts with the unpacked bytes, and their count. Unused pages cost nothing."""
    suffix = path.suffix.lower()
    if suffix in UNREAD:
        raise SetupError(f"{suffix} compression is not read; unpack a copy, and give that as a PATH")
    with path.open("rb") as file:
        if not (size := os.fstat(file.fileno()).st_size):
            raise SetupError("it is empty")
        if suffix not in SUFFIXES:
            with mapped(file, 0, size) as view:
                yield view, size
            return
        if size > MAX_UNPACKED:
            raise SetupError(TOO_LARGE)
        with mmap.mmap(-1, MAX_UNPACKED, mmap.MAP_PRIVATE) as view:
            yield view, _zstd(file, view) if suffix in ZSTD else _stream(MODULES[suffix], file, view)


def _zstd(file: BinaryIO, view: mmap.mmap) -> int:
    """Python has zstd only from 3.14 on. libzstd is installed wherever dpkg, rpm or pacman is."""
    try:
        zstd = ctypes.CDLL("libzstd.so.1")
    except OSError as error:
        raise SetupError(f"unpacking it needs libzstd: {error}") from None
    zstd.ZSTD_decompress.argtypes = [ctypes.c_void_p, ctypes.c_size_t] * 2
    zstd.ZSTD_decompress.restype = ctypes.c_ssize_t
    packed = file.read()
    address = ctypes.addressof(ctypes.c_char.from_buffer(view))
    size: int = zstd.ZSTD_decompress(address, len(view), packed, len(packed))
    if size < 0:
        raise SetupError(
            TOO_LARGE if -size == ZSTD_ERROR_DESTINATION_TOO_SMALL else "it is damaged or cut short"
        )
    return size


def _stream(module: str, file: BinaryIO, view: mmap.mmap) -> int:
    try:
        with importlib.import_module(module).open(file) as stream:
            while view.tell() < len(view) and (piece := stream.read(min(1 << 20, len(view) - view.tell()))):
                view.write(piece)
            has_more = stream.read(1)
    except Exception as error:  # each module has error classes of its own
        raise SetupError(f"it cannot be unpacked: {error}") from None
    if has_more:
        raise SetupError(TOO_LARGE)
    return view.tell()
