"""The driver's JIT cache, where the program will find it."""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from ..base.errors import SetupError
from ..inspection.environment import Environment
from ..inspection.report import size

LARGEST = 4 << 30
REFERENCE = re.compile(r"%[A-Za-z_][\w()]{2,}%")


class Cache(NamedTuple):
    folder: Path
    limit: int

    def used(self) -> int:
        total = 0
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with contextlib.suppress(OSError):  # another program may evict the file
                    total += os.path.getsize(os.path.join(folder, name))
        return total

    def advice(self, needed: float) -> str:
        if needed > LARGEST:
            return (
                f"The driver allows no more than CUDA_CACHE_MAXSIZE={LARGEST}. Set that and a "
                "separate CUDA_CACHE_PATH, for warm and for the program, and warm only the files it uses."
            )
        wanted = min(LARGEST, 1 << int(2 * needed).bit_length())
        return (
            f"Run `export CUDA_CACHE_MAXSIZE={wanted}` ({size(wanted)}), for warm and also for the program."
        )


def open_cache(environment: Environment, driver_version: int) -> Cache:
    variables = environment.variables
    if environment.is_on("CUDA_CACHE_DISABLE"):
        raise SetupError("CUDA_CACHE_DISABLE is set, so the driver would keep nothing; unset it")
    folder = Path(variables.get("CUDA_CACHE_PATH") or Path(variables.get("HOME", "/"), ".nv/ComputeCache"))
    remedy = "set CUDA_CACHE_PATH to another folder, for warm and for the program"
    if unknown := REFERENCE.search(variables.get("CUDA_CACHE_PATH", "")):
        raise SetupError(f"CUDA_CACHE_PATH holds {unknown[0]}, which Wine does not expand there; {remedy}")
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"cannot make the cache {folder}: {error.strerror}; {remedy}") from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise SetupError(f"cannot write to the cache {folder}; {remedy}")
    setting = variables.get("CUDA_CACHE_MAXSIZE", "").strip()
    if setting and not re.fullmatch("[0-9]{1,19}", setting):
        raise SetupError(
            f"CUDA_CACHE_MAXSIZE is {setting!r}, but the driver takes only a number of bytes, "
            f"such as {LARGEST}"
        )
    default = 1 << 30 if driver_version >= 12000 else 256 << 20
    return Cache(folder, min(LARGEST, int(setting or default)))
