"""Finds prefixes: all of the user's, or the one meant by a name or a folder."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..base.errors import SetupError
from ..wine.launch import Launch
from ..wine.prefix import Prefix
from . import bottles, heroic, lutris, steam
from .games import Game, prefix_in, proton_named, umu_shelf
from .settings import Unreadable, skipped, xdg_folder

LAUNCHERS = {module.LAUNCHER: module for module in (steam, bottles, heroic, lutris)}


def default_folder() -> str:
    return os.environ.get("WINEPREFIX") or "~/.wine"


def all_prefixes() -> list[Prefix]:
    found = _distinct([*_launchers_prefixes(), *map(_unclaimed, _plain_folders())])
    return [prefix for prefix in found if os.path.isdir(prefix.path)]


def all_shelves() -> list[Path]:
    return [umu_shelf(), *(shelf for module in LAUNCHERS.values() for shelf in module.shelves())]


def prefix_at(folder: str) -> Prefix:
    """A launcher's, if one knows it."""
    prefix = _unclaimed(folder)
    return next((known for known in _launchers_prefixes(quiet=True) if known.path == prefix.path), prefix)


def prefix_named(name: str, launcher: str) -> Prefix:
    known: list[Game] = list(LAUNCHERS[launcher].games())
    games = [game for game in known if name == game.name] or [
        game for game in known if name.casefold() in (game.name.casefold(), game.title.casefold())
    ]
    try:
        matches = _distinct(filter(None, (game.prefix() for game in games)))
    except Unreadable as error:
        raise SetupError(f"{error}; repair it, or name the prefix with --prefix") from None
    if not matches and launcher == steam.LAUNCHER and "/" in name and os.path.isdir(os.path.expanduser(name)):
        return prefix_at(name)
    if not matches:
        hint = "start the game once with Proton, or see" if launcher == steam.LAUNCHER else "see"
        raise SetupError(f"{launcher} has no prefix for {name!r}; {hint} `nvcuda-setup list`")
    if len(matches) > 1:
        paths = " and ".join(str(prefix.path) for prefix in matches)
        raise SetupError(f"{launcher} has several prefixes for {name!r}: {paths}; pick one with --prefix")
    return matches[0]


def _unclaimed(folder: str | Path) -> Prefix:
    return prefix_in(Path(folder), Launch(proton=proton_named(os.environ.get("PROTONPATH", ""))))


def _launchers_prefixes(quiet: bool = False) -> Iterator[Prefix]:
    for game in (game for module in LAUNCHERS.values() for game in module.games()):
        try:
            if prefix := game.prefix():
                yield prefix
        except Unreadable as error:
            if not quiet:
                skipped(error)
        except OSError:
            continue  # its prefix is on a disk that this user cannot reach


def _plain_folders() -> Iterator[str | Path]:
    yield from (default_folder(), "~/.wine")
    yield from sorted((xdg_folder("XDG_DATA_HOME", ".local/share") / "wineprefixes").glob("*"))
    yield from sorted(Path.home().glob("Games/umu/*"))


def _distinct(prefixes: Iterable[Prefix]) -> list[Prefix]:
    by_path: dict[Path, Prefix] = {}
    for prefix in prefixes:
        by_path.setdefault(prefix.path, prefix)
    return list(by_path.values())
