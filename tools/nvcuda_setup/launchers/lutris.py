"""The prefixes of the Wine games in Lutris, native or Flatpak."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from ..base.files import any_case
from ..wine.build import program_in
from ..wine.prefix import Prefix
from .settings import settings_text, skipped, xdg_folder, yaml_string

LAUNCHER = "Lutris"
FLATPAK_HOME = ".var/app/net.lutris.Lutris"


def prefixes() -> Iterator[Prefix]:
    native = xdg_folder("XDG_DATA_HOME", ".local/share"), xdg_folder("XDG_CONFIG_HOME", ".config")
    flatpak = Path.home() / FLATPAK_HOME / "data", Path.home() / FLATPAK_HOME / "config"
    for data_home, config_home in (native, flatpak):
        data = data_home / "lutris"
        config = config_home / "lutris" if (config_home / "lutris").is_dir() else data
        default_version = yaml_string(settings_text(config / "runners/wine.yml"), "wine", "version")
        for slug, title, config_name in _wine_games(data / "pga.db"):
            settings = settings_text(config / "games" / f"{config_name}.yml")
            if path := _prefix_of(settings):
                version = yaml_string(settings, "wine", "version") or default_version
                if version == "custom":
                    wine: Path | None = Path(yaml_string(settings, "wine", "custom_wine_path"))
                else:
                    wine = program_in(data / "runners/wine" / version)
                yield Prefix(path.resolve(), LAUNCHER, slug, title, wine)


def _wine_games(database: Path) -> list[tuple[str, str, str]]:
    if not database.is_file():
        return []
    import sqlite3  # a Python built on a cluster may lack it, and has no Lutris either

    query = (
        "SELECT slug, name, configpath FROM games WHERE runner = 'wine' AND configpath != '' ORDER BY slug"
    )
    try:
        with contextlib.closing(
            sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)
        ) as games:
            return [(slug or "", title or "", config) for slug, title, config in games.execute(query)]
    except sqlite3.Error as error:
        skipped(database, str(error))
        return []


def _prefix_of(settings: str) -> Path | None:
    if prefix := yaml_string(settings, "game", "prefix"):
        return Path(os.path.expanduser(prefix))
    program = Path(os.path.expanduser(yaml_string(settings, "game", "exe")))
    folders = program.parents if program.is_absolute() else []
    return next((folder for folder in folders if any_case(folder, "drive_c").is_dir()), None)
