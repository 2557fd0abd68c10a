"""The arguments that name a program's files, and the prefix that it runs in, if there is one."""

from __future__ import annotations

import argparse
import os

from ..base.terminal import complain
from ..inspection.environment import program_environment
from ..inspection.survey import Survey
from ..launchers import discovery
from ..wine.paths import unix_path
from ..wine.prefix import Prefix
from .selection import add_place_options, not_empty, place_options, selected_prefix

NOTHING_FOUND = (
    "No CUDA was found. A program may load it from any file in its folder, so give the whole folder."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="+",
        type=not_empty,
        help="a program, a DLL or a folder, as a Windows or a Unix path",
    )
    add_place_options(parser)


def _prefix(args: argparse.Namespace) -> Prefix:
    """The named prefix, else the prefix around the first path, else the default. It need not exist."""
    if place_options(args):
        return selected_prefix(args)
    default = discovery.default_folder()
    first = unix_path(args.paths[0], discovery.prefix_at(default).path)
    around = (folder for folder in [first, *first.parents] if os.path.isdir(folder / "dosdevices"))
    return discovery.prefix_at(str(next(around, default)))


def survey(args: argparse.Namespace) -> Survey:
    """Reads the given paths, and names each unreadable file on stderr."""
    prefix = _prefix(args)
    found = Survey(program_environment(prefix))
    found.add([unix_path(path, prefix.path) for path in args.paths])
    for path, problem in found.unreadable:
        complain(f"{path}: {problem}")
    return found
