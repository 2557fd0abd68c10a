"""The options that say which prefix, or which Wine build, a command works on."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..base.errors import SetupError
from ..base.terminal import complain
from ..launchers import bottles, discovery, heroic, lutris, steam
from ..proton import choice, tool
from ..proton.dry_run import dry_run
from ..wine.build import find_program
from ..wine.prefix import Prefix
from ..wine.runner import Wine, safe_wine

LAUNCHERS = {
    "steam": steam.LAUNCHER,
    "bottle": bottles.LAUNCHER,
    "heroic": heroic.LAUNCHER,
    "lutris": lutris.LAUNCHER,
}


def add_prefix_options(parser: argparse.ArgumentParser, *, or_wine_build: bool = False) -> None:
    add_place_options(parser, or_wine_build=or_wine_build)
    parser.add_argument("--wine", metavar="PATH", type=not_empty, help="the prefix's own Wine")


def add_place_options(parser: argparse.ArgumentParser, *, or_wine_build: bool = False) -> None:
    place = parser.add_mutually_exclusive_group()
    options = [
        ("--prefix", "DIR", "a Wine prefix (default: $WINEPREFIX, then ~/.wine)"),
        ("--steam", "APPID", "a Proton game: its number, its title or its compatdata folder"),
        ("--bottle", "NAME", "a bottle or a umu game of Bottles"),
        ("--heroic", "NAME", "a Heroic game: its title or its app name"),
        ("--lutris", "NAME", "a Lutris game: its slug or its title"),
    ]
    if or_wine_build:
        options.append(("--wine-build", "PATH", "a whole Wine build: its folder or its wine program"))
    for option, metavar, text in options:
        place.add_argument(option, metavar=metavar, type=not_empty, help=text)


def not_empty(value: str) -> str:
    """An unset shell variable must not select the default prefix."""
    if not value:
        raise argparse.ArgumentTypeError("the value is empty")
    return value


def selected_prefix(args: argparse.Namespace) -> Prefix:
    """The prefix that the options name, checked to be a 64-bit prefix of this user."""
    named = [(name, launcher) for option, launcher in LAUNCHERS.items() if (name := getattr(args, option))]
    prefix = (
        discovery.prefix_named(*named[0])
        if named
        else discovery.prefix_at(args.prefix or discovery.default_folder())
    )
    prefix.check()
    for name in prefix.launch.unknown:
        complain(f"only a launch would show what {prefix.launcher} sets {name} to; going on without that")
    return prefix


def requested_wine(args: argparse.Namespace) -> Path | None:
    return find_program(args.wine) if args.wine else None


def selected_wine(args: argparse.Namespace, time_limit: float) -> Wine:
    """The selected prefix, with the Wine and the environment that its launcher would give a program."""
    prefix = selected_prefix(args)
    wine = requested_wine(args)
    # A prefix that no launcher claims may have gone from Proton to a plain Wine.
    has_left_proton = wine and not prefix.launch.uses_proton and prefix.last_proton not in wine.parents
    if not prefix.is_for_proton or has_left_proton or (wine and not prefix.compatdata):
        return safe_wine(prefix, wine)
    if not (proton := choice.chosen(prefix)) or not prefix.compatdata:
        raise SetupError(
            f"{prefix.launcher} will start Proton in {prefix.path}, and none has run there yet; "
            "start the program once, or name a plain Wine with --wine"
        )
    if not ((base := tool.base_of(proton) or proton) / "proton").is_file():
        raise SetupError(
            f"{base} is gone; run `nvcuda-setup install --proton FOLDER` with the Proton to use now"
        )
    return dry_run(prefix, proton, time_limit)
