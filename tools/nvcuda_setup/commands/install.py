"""Install wine-nvcuda, or upgrade it."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from ..base import pe
from ..base.errors import SetupError
from ..install import installation
from ..install.installation import HYBRID_DLL
from ..install.stage import BUILTIN_DLL, NATIVE_DLL, UNIX_LIBRARY, find_stage
from ..launchers import steam
from ..wine import build, overrides
from ..wine.prefix import Prefix
from ..wine.registry import open_registry
from . import selection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    selection.add_prefix_options(parser, or_wine_build=True)
    parser.add_argument(
        "--hybrid",
        metavar="FILE",
        type=selection.not_empty,
        help=f"NVIDIA's {HYBRID_DLL}, which CUDA 13 programs need",
    )


def run(args: argparse.Namespace) -> int:
    print(*(_into_prefix(args) if args.wine_build is None else _into_wine_build(args)), sep="\n")
    return 0


def _into_prefix(args: argparse.Namespace) -> list[str]:
    prefix, stage = selection.selected_prefix(args), find_stage()
    # The unix library goes first, so that a first install never leaves the DLL without it.
    contents = {"nvcuda.so": stage.read(UNIX_LIBRARY), "nvcuda.dll": stage.read(NATIVE_DLL)}
    if args.hybrid is not None:
        contents[HYBRID_DLL] = _read_64_bit_dll(Path(os.path.expanduser(args.hybrid)))
    registry = open_registry(prefix, selection.requested_wine(args))
    notes = installation.install(prefix.system32, stage.version, contents, registry)
    return [f"Installed wine-nvcuda {stage.version} in {prefix.path}.", *notes, *_rival_overrides(prefix)]


def _rival_overrides(prefix: Prefix) -> list[str]:
    if prefix.launcher == steam.LAUNCHER:
        return [overrides.PROTON_STUB, overrides.PROTON_REMEDY]
    if entry := overrides.rival_entry():
        return [f"WINEDLLOVERRIDES has {entry}, which keeps the DLL from loading; take nvcuda out of it."]
    return []


def _into_wine_build(args: argparse.Namespace) -> list[str]:
    if args.hybrid is not None:
        raise SetupError(f"{HYBRID_DLL} belongs in a prefix, so --hybrid cannot go with --wine-build")
    folder, stage = build.dll_folder(build.find_program(args.wine_build)), find_stage()
    contents = {name: stage.read(name) for name in (UNIX_LIBRARY, BUILTIN_DLL)}
    return [
        f"Installed wine-nvcuda {stage.version} in {folder}.",
        *installation.install(folder, stage.version, contents, None),
        "New prefixes will have it. In each existing prefix, run this Wine's `wineboot -u` once:",
        "Wine loads a builtin DLL only if system32 has a file of that name.",
    ]


def _read_64_bit_dll(path: Path) -> bytes:
    header = pe.read_header(path)
    if not header or not header.is_dll:
        raise SetupError(f"{path} is not a Windows DLL; --hybrid takes NVIDIA's {HYBRID_DLL}")
    if header.machine != pe.MACHINE_AMD64:
        raise SetupError(f"{path} is not a 64-bit x86 DLL; --hybrid takes NVIDIA's {HYBRID_DLL}")
    if not header.is_whole:
        raise SetupError(f"{path} is cut short; copy it again")
    return path.read_bytes()
