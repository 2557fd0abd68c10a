"""The options that say which prefix, or which Wine build, a command works on."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from .prefix import Prefix
from .wine import Wine, safe_wine
from .wine_build import find_program


def add_prefix_options(parser: argparse.ArgumentParser, *, or_wine_build: bool = False) -> None:
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--prefix", metavar="DIR", help="a Wine prefix (default: $WINEPREFIX, then ~/.wine)")
    if or_wine_build:
        place.add_argument("--wine-build", metavar="PATH", help="a whole Wine build: its folder or program")
    parser.add_argument("--wine", metavar="PATH", help="the prefix's own Wine, should it have to be run")


def selected_prefix(args: argparse.Namespace) -> Prefix:
    prefix = Prefix(Path(args.prefix or os.environ.get("WINEPREFIX") or "~/.wine").expanduser().resolve())
    prefix.check()
    return prefix


def requested_wine(args: argparse.Namespace) -> Path | None:
    return None if args.wine is None else find_program(args.wine)


def selected_wine(args: argparse.Namespace) -> Wine:
    """The selected prefix, with a Wine that may safely run it."""
    return safe_wine(selected_prefix(args), requested_wine(args))
