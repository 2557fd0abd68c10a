"""NVIDIA's DLLs, by their names."""

from __future__ import annotations

import re

HYBRID = "nvcudart_hybrid64.dll"
# The driver's DLLs that we provide, and the Linux library that each needs besides libcuda.
OURS = {
    "nvcuda.dll": None,
    HYBRID: None,
    "nvcuvid.dll": "libnvcuvid.so.1",
    "nvencodeapi64.dll": "libnvidia-encode.so.1",
    "nvml.dll": "libnvidia-ml.so.1",
    "nvoptix.dll": "libnvoptix.so.1",
}
# What wine-nvcuda does not support, by the family of its DLL.
UNSUPPORTED = {"cupti": "CUPTI", "opencl": "OpenCL", "nvofapi": "optical flow"}
NVIDIAS = re.compile(
    r"(?:nvcuda|nvcudart_hybrid64|nvcuvid|nvencodeapi(?:64)?|nvml|nvoptix|nvofapi(?:64)?|nvapi(?:64)?"
    r"|(?:cu(?:dart|blas|fft|rand|solver|sparse|dnn|pti)|npp|nv(?:rtc|jpeg|vm|blas|graph|toolsext))[a-z_-]*(?:32|64)_[\d_.]*\d"
    r"|nv(?:jitlink|fatbin|infer)[a-z_]*[\d_]*)\.dll",
    re.IGNORECASE,
)


def is_nvidias(name: str) -> bool:
    return bool(NVIDIAS.fullmatch(name))


def family(name: str) -> str:
    """The DLL's name in lower case, without its version and ".dll"."""
    return re.sub(r"[\d_.]*\.dll$", "", name.lower())


def is_unsupported(name: str) -> bool:
    return family(name) in UNSUPPORTED


def runtime_version(name: str) -> str | None:
    """The CUDA version in a runtime DLL's name. From CUDA 11 on, only the major version is there."""
    if name.lower() == HYBRID:
        return "13"
    if not (found := re.fullmatch(r"cudart(?:32|64)_(\d{2,3})\.dll", name.lower())):
        return None
    digits = found[1]
    return digits[:2] if digits[0] == "1" and digits[:2] >= "11" else f"{digits[:-1]}.{digits[-1]}"
