"""Remove wine-nvcuda and put back what it replaced."""

from __future__ import annotations

import argparse
from pathlib import PurePosixPath

from ..base import files
from ..base.terminal import say
from ..install import installation, record
from ..wine import build
from ..wine.registry import open_registry
from . import proton_steps, selection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    selection.add_prefix_options(parser, or_wine_build=True)


def run(args: argparse.Namespace) -> int:
    prefix = selection.selected_prefix(args) if args.wine_build is None else None
    folder = prefix.system32 if prefix else build.dll_folder(build.find_program(args.wine_build))
    place = prefix.path if prefix else folder
    state = record.load(folder)
    if not state:
        with files.locked(folder):
            files.discard_unfinished(folder)
        notes = list(proton_steps.remove_tools(prefix)) if prefix else []
        say(f"wine-nvcuda is not installed in {place}.", *notes)
        return 0
    registry = open_registry(prefix, selection.requested_wine(args)) if prefix else None
    notes = installation.uninstall(folder, registry, bool(prefix and prefix.is_for_proton))
    if prefix:
        notes += proton_steps.remove_tools(prefix)
    else:
        dlls = (PurePosixPath(name).name for name in state.files if name.lower().endswith((".dll", ".exe")))
        notes += [f"Its prefixes keep Wine's own copy in system32/{dll} until you delete it." for dll in dlls]
    say(f"Removed wine-nvcuda {state.version} from {place}.", *notes)
    return 0
