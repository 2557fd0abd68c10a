"""The options that say which prefix, or which Wine build, a command works on."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from ..base.errors import SetupError
from ..base.terminal import complain
from ..launchers import bottles, discovery, heroic, lutris, steam
from ..proton import choice, tool
from ..proton.dry_run import dry_run
from ..wine.build import find_program
from ..wine.prefix import Prefix
from ..wine.runner import Wine, safe_wine

# The options that name a prefix: the launcher that knows the name, the metavar and the help.
PLACES = {
    "prefix": (None, "DIR", "a Wine prefix (default: $WINEPREFIX, then ~/.wine)"),
    "steam": (steam.LAUNCHER, "APPID", "a Proton game: its number, its title or its compatdata folder"),
    "bottle": (bottles.LAUNCHER, "NAME", "a bottle or a umu game of Bottles"),
    "heroic": (heroic.LAUNCHER, "NAME", "a Heroic game: its title or its app name"),
    "lutris": (lutris.LAUNCHER, "NAME", "a Lutris game: its slug or its title"),
}


def add_prefix_options(parser: argparse.ArgumentParser, *, or_wine_build: bool = False) -> None:
    add_place_options(parser, or_wine_build=or_wine_build)
    parser.add_argument("--wine", metavar="PATH", type=not_empty, help="the prefix's own Wine")


def add_place_options(parser: argparse.ArgumentParser, *, or_wine_build: bool = False) -> None:
    place = parser.add_mutually_exclusive_group()
    for option, (_, metavar, text) in PLACES.items():
        place.add_argument(f"--{option}", metavar=metavar, type=not_empty, help=text)
    if or_wine_build:
        text = "a whole Wine build: its folder or its wine program"
        place.add_argument("--wine-build", metavar="PATH", type=not_empty, help=text)


def not_empty(value: str) -> str:
    """An unset shell variable must not select the default prefix."""
    if not value:
        raise argparse.ArgumentTypeError("the value is empty")
    return value


def path(value: str) -> Path:
    return Path(os.path.expanduser(not_empty(value)))


def place_options(args: argparse.Namespace) -> dict[str, str]:
    """The option that names the prefix, with its value. Empty if there is none."""
    return {option: value for option in PLACES if (value := getattr(args, option))}


def selected_prefix(args: argparse.Namespace) -> Prefix:
    """The prefix that the options name, checked to be a 64-bit prefix of this user."""
    option, value = next(iter(place_options(args).items()), ("prefix", discovery.default_folder()))
    launcher = PLACES[option][0]
    prefix = discovery.prefix_named(value, launcher) if launcher else discovery.prefix_at(value)
    prefix.check()
    for name in prefix.launch.unknown:
        complain(f"only a launch would show what {prefix.launcher} sets {name} to; ignoring that variable")
    return prefix


def requested_wine(args: argparse.Namespace) -> Path | None:
    return find_program(args.wine) if args.wine else None


def selected_wine(args: argparse.Namespace, time_limit: float) -> Wine:
    """The selected prefix, with the Wine and the environment that its launcher would give a program."""
    prefix = selected_prefix(args)
    wine = requested_wine(args)
    # With --wine, a prefix that no launcher manages may have moved from Proton to that Wine.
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
