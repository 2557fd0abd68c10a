"""The options that say which prefix, or which Wine build, a command works on."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..launchers import bottles, discovery, lutris, steam
from ..wine.build import find_program
from ..wine.prefix import Prefix
from ..wine.runner import Wine, safe_wine


def add_prefix_options(parser: argparse.ArgumentParser, *, or_wine_build: bool = False) -> None:
    place = parser.add_mutually_exclusive_group()
    options = [
        ("--prefix", "DIR", "a Wine prefix (default: $WINEPREFIX, then ~/.wine)"),
        ("--steam", "APPID", "a Proton game: its number, its title or its compatdata folder"),
        ("--bottle", "NAME", "a bottle of Bottles"),
        ("--lutris", "NAME", "a Lutris game: its slug or its title"),
    ]
    if or_wine_build:
        options.append(("--wine-build", "PATH", "a whole Wine build: its folder or its wine program"))
    for option, metavar, text in options:
        place.add_argument(option, metavar=metavar, type=not_empty, help=text)
    parser.add_argument("--wine", metavar="PATH", type=not_empty, help="the prefix's own Wine")


def not_empty(value: str) -> str:
    """An unset shell variable must not select the default prefix."""
    if not value:
        raise argparse.ArgumentTypeError("the value is empty")
    return value


def selected_prefix(args: argparse.Namespace) -> Prefix:
    """The prefix that the options name, checked to be a 64-bit prefix of this user."""
    if args.steam and "/" in args.steam:
        prefix = discovery.prefix_at(args.steam)
    elif args.steam:
        prefix = discovery.prefix_named(args.steam, steam.LAUNCHER, steam.prefixes())
    elif args.bottle:
        prefix = discovery.prefix_named(args.bottle, bottles.LAUNCHER, bottles.prefixes())
    elif args.lutris:
        prefix = discovery.prefix_named(args.lutris, lutris.LAUNCHER, lutris.prefixes())
    else:
        prefix = discovery.prefix_at(args.prefix or discovery.default_folder())
    prefix.check()
    return prefix


def requested_wine(args: argparse.Namespace) -> Path | None:
    return find_program(args.wine) if args.wine else None


def selected_wine(args: argparse.Namespace) -> Wine:
    """The selected prefix, with a Wine that may safely run it."""
    return safe_wine(selected_prefix(args), requested_wine(args))
