"""The bottles and the umu games of Bottles, native or Flatpak."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..wine import overrides
from ..wine.build import program_in
from ..wine.launch import Launch
from ..wine.prefix import Prefix
from .games import Game, prefix_in, proton_named, title_from
from .settings import Unreadable, read_yaml, skipped, xdg_folder

LAUNCHER = "Bottles"
FLATPAK_DATA = ".var/app/com.usebottles.bottles/data"


def games() -> Iterator[Game]:
    for base in _installations():
        for folder in (folder for shelf in _bottle_shelves(base) for folder in sorted(shelf.glob("*/"))):
            title = title_from(partial(_bottle_title, folder))
            yield Game(LAUNCHER, folder.name, title, partial(_bottle, base, folder))
        for path in sorted(base.glob("umu/games/*/game.yml")):
            title = title_from(partial(_umu_title, path))
            yield Game(LAUNCHER, path.parent.name, title, partial(_umu_game, base, path))


def shelves() -> list[Path]:
    return [base / "runners" for base in _installations()]


def _installations() -> list[Path]:
    return [
        data / "bottles" for data in (xdg_folder("XDG_DATA_HOME", ".local/share"), Path.home() / FLATPAK_DATA)
    ]


def _bottle_shelves(base: Path) -> Iterator[Path]:
    yield base / "bottles"
    try:
        if custom := read_yaml(base / "data.yml").text("custom_bottles_path"):
            yield Path(custom)
    except Unreadable as error:
        skipped(error)


def _place(folder: Path) -> Path:
    """A bottle made in a place of its own leaves a placeholder on the shelf."""
    return Path(read_yaml(folder / "placeholder.yml").text("Path") or folder)


def _bottle_title(folder: Path) -> str:
    return read_yaml(_place(folder) / "bottle.yml").text("Name")


def _bottle(base: Path, folder: Path) -> Prefix | None:
    """It runs a Proton's Wine without that Proton's script."""
    settings = read_yaml(_place(folder) / "bottle.yml")
    if not settings.values:
        return None
    environment = overrides.added_to(settings.texts("Environment_Variables"), settings.texts("DLL_Overrides"))
    inherited = list(map(str, settings.items("Inherited_Environment_Variables")))
    wine = program_in(base / "runners" / settings.text("Runner"))
    is_limited = settings.values.get("Limit_System_Environment")
    return prefix_in(
        _place(folder),
        Launch(wine, False, environment=environment, inherited=inherited if is_limited else None),
    )


def _umu_title(path: Path) -> str:
    return read_yaml(path).text("name")


def _umu_game(base: Path, path: Path) -> Prefix | None:
    settings = read_yaml(path)
    folder, name = settings.text("prefix", "path"), settings.text("proton")
    proton = base / "runners" / name if name and (base / "runners" / name).is_dir() else proton_named(name)
    launch = Launch(None, True, proton, base / "runners", settings.texts("environment"))
    return prefix_in(base / "umu" / os.path.expanduser(folder), launch) if folder else None
