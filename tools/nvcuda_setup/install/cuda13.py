"""What an install holds for CUDA 13: our hybrid DLL with NVIDIA's Linux runtime, or NVIDIA's own DLL."""

from __future__ import annotations

from pathlib import Path

from ..base import pe
from ..base.errors import SetupError
from ..base.files import any_case
from . import runtime
from .stage import Stage, build_id

HYBRID_DLL = "nvcudart_hybrid64.dll"


def read_nvidias_dll(path: Path) -> bytes:
    header = pe.read_header(path)
    if not header or not header.is_dll:
        raise SetupError(f"{path} is not a Windows DLL; --hybrid takes NVIDIA's {HYBRID_DLL}")
    if header.machine != pe.MACHINE_AMD64:
        raise SetupError(f"{path} is not a 64-bit x86 DLL; --hybrid takes NVIDIA's {HYBRID_DLL}")
    if not header.is_whole:
        raise SetupError(f"{path} is cut short; copy it again")
    return path.read_bytes()


def has_nvidias_dll(system32: Path) -> bool:
    """Whether system32 has an intact hybrid DLL that is not ours, however it got there."""
    path = any_case(system32, HYBRID_DLL)
    try:
        read_nvidias_dll(path)
    except (SetupError, OSError):
        return False
    return not build_id(path)


def choose_runtime(
    stage: Stage, installed: Path, given: Path | None, offline: bool
) -> tuple[bytes | None, str]:
    """Returns the runtime's content, or None if there is no runtime, and a line for the user."""
    found = runtime.read(given) if given else runtime.newest(stage, installed)
    pinned, cause = runtime.pinned_version(stage), "--offline forbids a download"
    if not (given or offline) and (not found or found.version < pinned):
        print(
            f"Downloading {stage.runtime_wheel[0]} with pip, for CUDA 13 programs; --offline forbids that.",
            flush=True,
        )
        try:
            found = runtime.download(stage)
        except (SetupError, OSError) as error:
            cause = f"the download failed ({error})"
    if not found:
        return None, (
            f"CUDA 13 programs need NVIDIA's {runtime.SONAME}. There is none on this machine, and {cause}; "
            "run install again with --runtime FILE. All else works without it."
        )
    note = f"CUDA 13 programs will use {found}."
    if found.version < pinned:
        wanted = runtime.version_name(pinned)
        note += f" Warning: it is older than {wanted}, so a program that calls a newer function will fail."
        if not given:
            note += f" There is no newer one on this machine, and {cause}; name one with --runtime FILE."
    return found.content, note
