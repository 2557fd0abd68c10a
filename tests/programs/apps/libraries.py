"""Where each library of wheels.lock lies once it is fetched."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Library(NamedTuple):
    folder: str
    linux: str
    windows: str


CUDART_12 = Library("nvidia/cuda_runtime", "lib/libcudart.so.12", "bin/cudart64_12.dll")
CUBLAS_12 = Library("nvidia/cublas", "lib/libcublas.so.12", "bin/cublas64_12.dll")
CUDART_13 = Library("nvidia/cu13", "lib/libcudart.so.13", "bin/x86_64/cudart64_13.dll")
LIBRARIES = {
    "cudart-11.8": Library("nvidia/cuda_runtime", "lib/libcudart.so.11.0", "bin/cudart64_110.dll"),
    "cudart-12.0": CUDART_12,
    "cudart-12.4": CUDART_12,
    "cudart-12.9": CUDART_12,
    "cudart-13.0": CUDART_13,
    "cudart-13.5": CUDART_13,
    "cublas-13": Library("nvidia/cu13", "lib/libcublas.so.13", "bin/x86_64/cublas64_13.dll"),
    "cufft-13": Library("nvidia/cu13", "lib/libcufft.so.12", "bin/x86_64/cufft64_12.dll"),
    "curand-13": Library("nvidia/cu13", "lib/libcurand.so.10", "bin/x86_64/curand64_10.dll"),
    "cufft": Library("nvidia/cufft", "lib/libcufft.so.11", "bin/cufft64_11.dll"),
    "cublas": CUBLAS_12,
    "cublas-12.4": CUBLAS_12,
    "curand": Library("nvidia/curand", "lib/libcurand.so.10", "bin/curand64_10.dll"),
    "nvjpeg": Library("nvidia/nvjpeg", "lib/libnvjpeg.so.12", "bin/nvjpeg64_12.dll"),
    "nvjpeg-13": Library("nvidia/cu13", "lib/libnvjpeg.so.13", "bin/x86_64/nvjpeg64_13.dll"),
    "nvrtc": Library("nvidia/cuda_nvrtc", "lib/libnvrtc.so.11.2", "bin/nvrtc64_112_0.dll"),
}


def library_path(deps: Path, label: str, windows: bool) -> Path:
    library = LIBRARIES[label]
    return deps / label / library.folder / (library.windows if windows else library.linux)
