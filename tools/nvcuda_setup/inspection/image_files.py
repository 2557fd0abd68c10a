"""Files that are one image each: PTX, a cubin or a fatbin, compressed or not."""

from __future__ import annotations

import mmap
import re
from pathlib import Path
from typing import NamedTuple

from ..base.errors import SetupError
from . import compression
from .images import FATBIN_START, Image, examine_memory

SUFFIXES = {".fatbin", ".cubin", ".ptx"}
MAX_PTX = 256 << 20
# A PTX file's header must be within this many bytes.
HEAD = 1 << 20
# AMD's HIP has .fatbin files too: bundles, compressed bundles, and ELF for another processor.
OTHER_VENDORS = (b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB", b"\x7fELF")
# A call of one of OptiX's intrinsics, which the CUDA driver cannot compile.
OPTIX_CALL = re.compile(rb"_optix_(?<=[\s,]_optix_)\w+\s*,\s*\(")
ARCHITECTURE = re.compile(r"(?<![a-z])(?:sm|compute)[_-]?\d{2,3}[af]?(?![a-z\d])")


class ImageFile(NamedTuple):
    image: Image
    # PTX that the program cannot load as it is, but gives to OptiX or to the linker.
    is_compiled_later: bool


def _plain(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in compression.SUFFIXES else path


def is_image_name(path: Path) -> bool:
    return _plain(path).suffix.lower() in SUFFIXES


def name_without_architecture(path: Path) -> str | None:
    """The same for kernel_sm_86.cubin and kernel_compute_75.ptx.zst. None if no architecture is named."""
    name, count = ARCHITECTURE.subn("", str(_plain(path).with_suffix("")).lower())
    return name if count else None


def read(path: Path) -> ImageFile | None:
    """None if the file is known not to be CUDA code."""
    is_ptx = _plain(path).suffix.lower() == ".ptx"
    if is_ptx and not path.stat().st_size and _plain(path) == path:
        return None
    with compression.unpacked(path) as (view, size):
        if not examine_memory(view, 0, min(size, HEAD)):
            # Ptex textures and Pro Tools' sessions end in .ptx too.
            if view[:32].startswith(OTHER_VENDORS) or (is_ptx and view.find(b".target", 0, HEAD) < 0):
                return None
            raise SetupError("it is no PTX, cubin or fatbin that the driver would read")
        is_text = not view[:4].startswith((b"\x7fELF", FATBIN_START[:4]))
        if is_text and size > MAX_PTX:
            raise SetupError(f"it is too large for PTX, at more than {MAX_PTX >> 20} MiB")
        if not (image := examine_memory(view, 0, size)) or not image.is_whole:
            raise SetupError("its image is damaged or cut short")
        return ImageFile(image._replace(size=size), is_text and _is_no_module(view, size))


def _is_no_module(ptx: mmap.mmap, size: int) -> bool:
    has_only_functions = ptx.find(b".entry", 0, size) < 0 <= ptx.find(b".func", 0, size)
    return has_only_functions or bool(OPTIX_CALL.search(ptx, 0, size))
