"""Finds prefixes: all of the user's, or the one meant by a name or a folder."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..base.errors import SetupError
from ..wine.build import program_in
from ..wine.launch import Launch
from ..wine.prefix import Prefix
from . import bottles, heroic, lutris, steam
from .games import Game, data_home, prefix_in, proton_named, umu_tools_dir
from .settings import Unreadable, skipped

LAUNCHERS = {module.LAUNCHER: module for module in (steam, bottles, heroic, lutris)}


def default_folder() -> str:
    return os.environ.get("WINEPREFIX") or "~/.wine"


def all_prefixes() -> list[Prefix]:
    found = _distinct([*launchers_prefixes(), *map(_unclaimed, _plain_folders())])
    return [prefix for prefix in found if os.path.isdir(prefix.path)]


def all_tools_dirs() -> list[Path]:
    return [
        umu_tools_dir(),
        *(folder for module in LAUNCHERS.values() for folder in module.tools_dirs()),
    ]


def prefix_at(folder: str) -> Prefix:
    """The prefix in the folder, with the settings of the launcher that manages it, if any."""
    prefix = _unclaimed(folder)
    claimed = (known for known in launchers_prefixes(quiet=True) if known.path == prefix.path)
    return _with_last_wine(next(claimed, prefix))


def prefix_named(name: str, launcher: str) -> Prefix:
    known: list[Game] = list(LAUNCHERS[launcher].games())
    games = [game for game in known if name == game.name] or [
        game for game in known if _folded(name) in (_folded(game.name), _folded(game.title))
    ]
    if doubt := next((game.doubt for game in games if game.doubt), None):
        raise SetupError(f"{doubt}; name the prefix with --prefix")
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
    return _with_last_wine(matches[0])


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())


def _with_last_wine(prefix: Prefix) -> Prefix:
    """If the launcher names no Wine, uses the Wine of the Proton that last ran the prefix."""
    if prefix.launch.wine or not (proton := prefix.last_proton):
        return prefix
    return replace(prefix, launch=replace(prefix.launch, wine=program_in(proton)))


def _unclaimed(folder: str | Path) -> Prefix:
    return prefix_in(Path(folder), Launch(proton=proton_named(os.environ.get("PROTONPATH", ""))))


def launchers_prefixes(quiet: bool = False) -> Iterator[Prefix]:
    for game in (game for module in LAUNCHERS.values() for game in module.games()):
        if game.doubt and not quiet:
            skipped(game.doubt)
        try:
            if prefix := game.prefix():
                yield prefix
        except Unreadable as error:
            if not quiet:
                skipped(error)
        except OSError:
            continue  # the game's prefix is on a disk that this user cannot reach


def _plain_folders() -> Iterator[str | Path]:
    yield from (default_folder(), "~/.wine")
    yield from sorted((data_home() / "wineprefixes").glob("*"))
    yield from sorted(Path.home().glob("Games/umu/*"))


def _distinct(prefixes: Iterable[Prefix]) -> list[Prefix]:
    by_path: dict[Path, Prefix] = {}
    for prefix in prefixes:
        by_path.setdefault(prefix.path, prefix)
    return list(by_path.values())
