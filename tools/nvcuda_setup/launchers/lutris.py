"""The prefixes of the Wine games in Lutris, native or Flatpak."""

from __future__ import annotations

import configparser
import contextlib
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..base.files import any_case
from ..wine import overrides
from ..wine.build import program_in
from ..wine.launch import Launch
from ..wine.prefix import Prefix
from . import steam
from .games import Game, prefix_in, proton_named
from .settings import Settings, Unreadable, read_yaml, settings_text, skipped, xdg_folder

LAUNCHER = "Lutris"
FLATPAK_HOME = ".var/app/net.lutris.Lutris"
LATEST_PROTON = "ge-proton"
SYSTEM_WINES = {
    "system": "wine",
    "winehq-devel": "/opt/wine-devel/bin/wine",
    "winehq-staging": "/opt/wine-staging/bin/wine",
    "wine-development": "/usr/lib/wine-development/wine",
}


class Lutris(NamedTuple):
    config: Path
    database: Path
    wines: Path


def games() -> Iterator[Game]:
    for lutris in _installations():
        for slug, title, config_name, folder in _wine_games(lutris.database):
            yield Game(LAUNCHER, slug, title, partial(_prefix, lutris, config_name, folder))


def shelves() -> list[Path]:
    return [lutris.wines for lutris in _installations()]


def _installations() -> Iterator[Lutris]:
    native = xdg_folder("XDG_DATA_HOME", ".local/share"), xdg_folder("XDG_CONFIG_HOME", ".config")
    flatpak = Path.home() / FLATPAK_HOME / "data", Path.home() / FLATPAK_HOME / "config"
    for data_home, config_home in (native, flatpak):
        data = data_home / "lutris"
        config = config_home / "lutris" if (config_home / "lutris").is_dir() else data
        options = configparser.ConfigParser()
        try:
            options.read_string(settings_text(config / "lutris.conf"))
            database, runners = (
                options.get("lutris", key, fallback="") for key in ("pga_path", "runner_dir")
            )
            yield Lutris(config, Path(database or data / "pga.db"), Path(runners or data / "runners", "wine"))
        except configparser.Error as error:
            skipped(Unreadable(config / "lutris.conf", error))
        except Unreadable as error:
            skipped(error)


def _wine_games(database: Path) -> list[list[str]]:
    if not database.is_file():
        return []
    import sqlite3  # a Python built on a cluster may lack it, and has no Lutris either

    query = "SELECT slug, name, configpath, directory FROM games WHERE runner = 'wine' AND configpath != ''"
    try:
        with contextlib.closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)) as rows:
            return sorted([str(value or "") for value in row] for row in rows.execute(query))
    except sqlite3.Error as error:
        skipped(Unreadable(database, error))
        return []


def _prefix(lutris: Lutris, config_name: str, folder: str) -> Prefix | None:
    # Each outranks those before it.
    levels = [
        read_yaml(lutris.config / name)
        for name in ("system.yml", "runners/wine.yml", f"games/{config_name}.yml")
    ]
    game = levels[-1].section("game")
    program = os.path.expanduser(game.text("exe"))
    path = game.text("prefix") or (program and _prefix_around(Path(folder, program)))
    return prefix_in(Path(path), _launch(lutris, levels)) if path else None


def _prefix_around(program: Path) -> Path | None:
    folders = program.parents if program.is_absolute() else []
    places = (folder / name for folder in folders for name in ("", "prefix", "pfx"))
    return next(
        (path for path in places if any_case(path, "drive_c").is_dir() and (path / "user.reg").exists()), None
    )


def _launch(lutris: Lutris, levels: list[Settings]) -> Launch:
    def setting(key: str) -> str:
        values = (level.text("wine", key) for level in reversed(levels))
        return next((value for value in values if value not in ("", LATEST_PROTON)), "")

    launch, version = Launch(shelf=lutris.wines, environment=_environment(levels)), setting("version")
    if version == "custom":
        return replace(launch, wine=Path(setting("custom_wine_path")))
    if version in SYSTEM_WINES:
        return replace(launch, wine=Path(SYSTEM_WINES[version]), uses_proton=False)
    if not version:
        return replace(
            launch, uses_proton=True, proton=proton_named(launch.environment.get("PROTONPATH", ""))
        )
    for folder in (shelf / version for shelf in [lutris.wines, *steam.shelves()]):
        if (folder / "proton").exists():
            return replace(
                launch,
                uses_proton=True,
                proton=proton_named(launch.environment.get("PROTONPATH", "")) or folder,
            )
    # Else it may be one of Valve's Protons, which the prefix then shows.
    wine = program_in(lutris.wines / version)
    return replace(launch, wine=wine, uses_proton=False) if wine else launch


def _environment(levels: list[Settings]) -> dict[str, str]:
    environment = {name: text for level in levels for name, text in level.texts("system", "env").items()}
    dlls = levels[-1].texts("wine", "overrides") or levels[-2].texts("wine", "overrides")
    return overrides.added_to(environment, dlls)
