"""The process that talks to the driver, which may crash or stall.

Its first line of output describes the driver. Then it answers each line of input, which names an image to
compile. All lines are JSON.
"""

from __future__ import annotations

import ctypes
import json
import os
import signal
import sys
from pathlib import Path
from typing import Any

from ..base.errors import SetupError
from .compression import unpacked

PR_SET_PDEATHSIG = 1
CAPABILITY_MAJOR, CAPABILITY_MINOR = 75, 76
# From this version on, the driver compiles a library with no context, saving a second and GPU memory.
COMPILES_WITHOUT_CONTEXT = 13000


class DriverError(Exception):
    pass


class Driver:
    def __init__(self) -> None:
        self._library = ctypes.CDLL("libcuda.so.1")
        self._context = ctypes.c_void_p()
        self.version = self._number("cuDriverGetVersion")
        self._call("cuInit", 0)

    def _call(self, function: str, *arguments: object) -> None:
        if result := getattr(self._library, function)(*arguments):
            name = ctypes.c_char_p()
            self._library.cuGetErrorName(result, ctypes.byref(name))
            raise DriverError(f"{function} gives {name.value.decode() if name.value else result}")

    def _number(self, function: str, *arguments: int) -> int:
        number = ctypes.c_int()
        self._call(function, ctypes.byref(number), *arguments)
        return number.value

    def _gpu(self, device: int) -> tuple[str, int]:
        name = ctypes.create_string_buffer(256)
        self._call("cuDeviceGetName", name, len(name), device)
        major, minor = (
            self._number("cuDeviceGetAttribute", part, device)
            for part in (CAPABILITY_MAJOR, CAPABILITY_MINOR)
        )
        return name.value.decode(errors="replace"), 10 * major + minor

    def gpus(self) -> list[tuple[str, int]]:
        return [self._gpu(device) for device in range(self._number("cuDeviceGetCount"))]

    def make_context(self) -> None:
        if not self._context:
            self._call("cuDevicePrimaryCtxRetain", ctypes.byref(self._context), 0)
            self._call("cuCtxSetCurrent", self._context)

    def compiles_without_context(self, image: bytes) -> bool:
        """True only if the library then has kernels, since the driver reports a bad image only later."""
        library, count = ctypes.c_void_p(), ctypes.c_uint()
        if self.version < COMPILES_WITHOUT_CONTEXT:
            return False
        self._call("cuLibraryLoadData", ctypes.byref(library), image, None, None, 0, None, None, 0)
        result = self._library.cuLibraryGetKernelCount(ctypes.byref(count), library)
        self._call("cuLibraryUnload", library)
        return not result and count.value > 0

    def compile_in_context(self, image: bytes) -> None:
        module = ctypes.c_void_p()
        self._call("cuModuleLoadData", ctypes.byref(module), image)
        self._call("cuModuleUnload", module)


def _read_image(path: str, offset: int, size: int, is_image_file: bool) -> bytes:
    if is_image_file:
        with unpacked(Path(path)) as (view, length):
            return view[:length]
    with open(path, "rb") as file:
        file.seek(offset)
        return file.read(size)


def answer(driver: Driver, path: str, offset: int, size: int, is_image_file: bool) -> dict[str, Any]:
    """Compiles one image. No JIT options are passed, since they are part of the cache's key.

    An image file goes to cuModuleLoadData byte for byte, as programs such as Blender's Cycles load it.
    """
    try:
        if len(image := _read_image(path, offset, size, is_image_file)) != size:
            return {"error": "its file has changed"}
        if not is_image_file and driver.compiles_without_context(image):
            return {}
        try:
            driver.make_context()
        except DriverError as error:
            return {"error": str(error), "lacks_context": True}
        driver.compile_in_context(image)
    except (DriverError, SetupError, OSError) as error:
        return {"error": str(error)}
    return {}


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    try:
        driver = Driver()
        print(json.dumps({"version": driver.version, "gpus": driver.gpus()}), file=replies)
    except (DriverError, OSError, AttributeError) as error:
        print(json.dumps({"error": str(error)}), file=replies)
        return
    for line in sys.stdin:
        print(json.dumps(answer(driver, *json.loads(line))), file=replies)
