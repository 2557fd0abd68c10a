"""Install wine-nvcuda, or upgrade it."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from ..base import pe
from ..base.errors import SetupError
from ..install import installation
from ..install.installation import HYBRID_DLL
from ..install.stage import find_stage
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
    contents = stage.for_prefix()
    if args.hybrid is not None:
        contents[HYBRID_DLL] = _read_64_bit_dll(Path(os.path.expanduser(args.hybrid)))
    registry = open_registry(prefix, selection.requested_wine(args))
    notes = installation.install(prefix.system32, stage.version, contents, registry, stage.dlls)
    notes += _rival_overrides(prefix, stage.dlls)
    return [f"Installed wine-nvcuda {stage.version} in {prefix.path}.", *notes]


def _rival_overrides(prefix: Prefix, dlls: list[str]) -> list[str]:
    if prefix.launcher == steam.LAUNCHER:
        return [overrides.PROTON_STUB, overrides.PROTON_REMEDY]
    return [
        f"WINEDLLOVERRIDES has {entry}, which keeps the DLL from loading; take {dll} out of it."
        for dll in dlls
        if (entry := overrides.rival_entry(dll))
    ]


def _into_wine_build(args: argparse.Namespace) -> list[str]:
    if args.hybrid is not None:
        raise SetupError(f"{HYBRID_DLL} belongs in a prefix, so --hybrid cannot go with --wine-build")
    folder, stage = build.dll_folder(build.find_program(args.wine_build)), find_stage()
    return [
        f"Installed wine-nvcuda {stage.version} in {folder}.",
        *installation.install(folder, stage.version, stage.for_wine_build()),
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
