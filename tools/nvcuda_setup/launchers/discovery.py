"""Finds prefixes: all of the user's, or the one meant by a name or a folder."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..base.errors import SetupError
from ..wine.prefix import Prefix
from . import bottles, lutris, steam
from .settings import xdg_folder


def default_folder() -> str:
    return os.environ.get("WINEPREFIX") or "~/.wine"


def all_prefixes() -> list[Prefix]:
    found = _distinct([*steam.prefixes(), *bottles.prefixes(), *lutris.prefixes(), *_plain_prefixes()])
    return [prefix for prefix in found if os.path.isdir(prefix.path)]


def prefix_at(folder: str) -> Prefix:
    path = Path(os.path.expanduser(folder)).absolute()
    if path.name == "pfx" and (path.parent / "config_info").is_file():
        path = path.parent
    return (
        steam.compatdata_prefix(path) if steam.is_compatdata(path) else Prefix(Path(os.path.realpath(path)))
    )


def prefix_named(name: str, launcher: str, prefixes: Iterable[Prefix]) -> Prefix:
    known = list(prefixes)
    matches = _distinct(
        [prefix for prefix in known if name == prefix.name]
        or [
            prefix for prefix in known if name.casefold() in (prefix.name.casefold(), prefix.title.casefold())
        ]
    )
    if not matches:
        hint = "start the game once with Proton, or see" if launcher == steam.LAUNCHER else "see"
        raise SetupError(f"{launcher} has no prefix for {name!r}; {hint} `nvcuda-setup list`")
    if len(matches) > 1:
        paths = " and ".join(str(prefix.path) for prefix in matches)
        raise SetupError(f"{launcher} has several prefixes for {name!r}: {paths}; pick one with --prefix")
    return matches[0]


def _plain_prefixes() -> Iterator[Prefix]:
    winetricks = xdg_folder("XDG_DATA_HOME", ".local/share") / "wineprefixes"
    for folder in (default_folder(), "~/.wine", *sorted(winetricks.glob("*"))):
        yield prefix_at(str(folder))


def _distinct(prefixes: Iterable[Prefix]) -> list[Prefix]:
    by_path: dict[Path, Prefix] = {}
    for prefix in prefixes:
        by_path.setdefault(prefix.path, prefix)
    return list(by_path.values())
