"""The DLL's image parser, as built for Linux. The structs are those of its image.h."""

from __future__ import annotations

import ctypes
import functools
import mmap
from typing import BinaryIO, NamedTuple

from ..install.stage import c_library
from .compression import mapped

MAX_TARGETS = 40
# A fatbin's magic number, version and header size: long enough that little else matches.
FATBIN_START = b"\x50\xed\x55\xba\x01\x00\x10\x00"


class _Target(ctypes.Structure):
    _fields_ = [
        ("architecture", ctypes.c_uint),
        ("ptx_version", ctypes.c_uint),
        ("variant", ctypes.c_char),
        ("size", ctypes.c_uint64),
    ]


class _Info(ctypes.Structure):
    _fields_ = [
        ("kind", ctypes.c_int),
        ("size", ctypes.c_uint64),
        ("truncated", ctypes.c_bool),
        ("damaged", ctypes.c_bool),
        ("has_other_code", ctypes.c_bool),
        ("target_count", ctypes.c_size_t),
        ("targets", _Target * MAX_TARGETS),
        ("foreign_note", ctypes.c_char * 32),
    ]


@functools.cache
def _parser() -> ctypes.CDLL:
    parser = c_library()
    parser.examine_image.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
    parser.examine_image.restype = _Info
    parser.fits_gpu.restype = ctypes.c_bool
    return parser


def newest_ptx(cuda_version: int) -> int:
    return int(_parser().newest_ptx(cuda_version))


class Target(NamedTuple):
    architecture: int
    ptx_version: int  # 0 for machine code
    variant: bytes
    size: int

    @property
    def name(self) -> str:
        return f"sm_{self.architecture}{self.variant.decode()}"

    def fits(self, gpu: int) -> bool:
        return bool(_parser().fits_gpu(ctypes.byref(_Target(*self[:2], self.variant or b"\0")), gpu))


class Image(NamedTuple):
    offset: int
    size: int
    targets: tuple[Target, ...]
    is_whole: bool
    # Code that no target describes, such as LTO IR.
    has_other_code: bool = False


def examine(file: BinaryIO, offset: int, end: int) -> Image | None:
    """None if no image starts there. Only the pages that the parser looks at are read."""
    if offset >= end:
        return None
    skipped = offset % mmap.ALLOCATIONGRANULARITY
    with mapped(file, offset - skipped, end - offset + skipped) as view:
        image = examine_memory(view, skipped, end - offset)
    return image and image._replace(offset=offset)


def examine_memory(view: mmap.mmap, offset: int, size: int) -> Image | None:
    info = _parser().examine_image(ctypes.addressof(ctypes.c_char.from_buffer(view, offset)), size)
    targets = tuple(
        Target(target.architecture, target.ptx_version, target.variant.strip(b"\0"), target.size)
        for target in info.targets[: info.target_count]
    )
    is_whole = not info.truncated and not info.damaged
    return Image(offset, info.size, targets, is_whole, info.has_other_code) if info.kind else None
