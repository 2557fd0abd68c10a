"""The prefixes of the Wine games in Lutris, native or Flatpak."""

from __future__ import annotations

import configparser
import contextlib
import itertools
import os
import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ..base.files import any_case
from ..wine import overrides
from ..wine.build import program_in
from ..wine.launch import Launch
from ..wine.prefix import Prefix
from . import shell, steam
from .games import Game, config_home, data_home, prefix_in, proton_named
from .settings import Settings, Unreadable, as_file_name, once, read_yaml, settings_text, skipped

LAUNCHER = "Lutris"
FLATPAK_HOME = ".var/app/net.lutris.Lutris"
LATEST_PROTON = "ge-proton"
NVML = "nvml.dll"
NVML_IS_REPLACED = (
    "Lutris puts its own nvml.dll in place of ours at each launch. To keep ours, set "
    '"DXVK NVAPI version" to Manual among the advanced Runner options of the game, and run install again.'
)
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
    # Holds a folder for each version of DXVK-NVAPI that Lutris has downloaded.
    nvapi: Path
    # Reads the settings for all games, and those for all Wine games.
    defaults: Callable[[], list[Settings]]
    # Finds a Wine version by name: its Proton folder, or else its wine program.
    runner: Callable[[str], tuple[Path | None, Path | None]]


def games() -> Iterator[Game]:
    for lutris in _installations():
        for slug, title, config_name, folder in _wine_games(lutris.database):
            yield Game(LAUNCHER, slug, title, partial(_prefix, lutris, config_name, folder))


def tools_dirs() -> list[Path]:
    return [lutris.wines for lutris in _installations()]


def _installations() -> Iterator[Lutris]:
    flatpak = Path.home() / FLATPAK_HOME / "data", Path.home() / FLATPAK_HOME / "config"
    for all_data, all_config in ((data_home(), config_home()), flatpak):
        data = all_data / "lutris"
        config = all_config / "lutris" if (all_config / "lutris").is_dir() else data
        options = configparser.ConfigParser()
        try:
            options.read_string(settings_text(config / "lutris.conf"))
            database, runners = (
                options.get("lutris", key, fallback="") for key in ("pga_path", "runner_dir")
            )
            wines = Path(runners or data / "runners", "wine")
            yield Lutris(
                config,
                Path(database or data / "pga.db"),
                wines,
                data / "runtime/dxvk-nvapi",
                once(partial(_defaults, config)),
                cache(partial(_runner, wines)),
            )
        except configparser.Error as error:
            skipped(Unreadable(config / "lutris.conf", error))
        except Unreadable as error:
            skipped(error)


def _defaults(config: Path) -> list[Settings]:
    return [read_yaml(config / name) for name in ("system.yml", "runners/wine.yml")]


def _wine_games(database: Path) -> list[list[str]]:
    if not database.is_file():
        return []
    import sqlite3  # a Python built on a cluster may lack it, and has no Lutris either

    query = "SELECT slug, name, configpath, directory FROM games WHERE runner = 'wine' AND configpath != ''"
    try:
        with contextlib.closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)) as rows:
            return sorted([as_file_name(str(value or "")) for value in row] for row in rows.execute(query))
    except sqlite3.Error as error:
        skipped(Unreadable(database, error))
        return []


def _prefix(lutris: Lutris, config_name: str, folder: str) -> Prefix | None:
    # Later levels override earlier levels.
    levels = [*lutris.defaults(), read_yaml(lutris.config / f"games/{config_name}.yml")]
    if not levels[-1].values and levels[-1].path.exists():
        raise Unreadable(levels[-1].path, "it is empty")
    game = levels[-1].section("game")
    program = os.path.expanduser(game.text("exe"))
    path = game.text("prefix") or (program and _prefix_around(Path(os.path.expanduser(folder), program)))
    prefix = prefix_in(Path(path), _launch(lutris, levels)) if path else None
    return _with_nvapi(prefix, lutris, levels) if prefix else None


def _prefix_around(program: Path) -> Path | None:
    folders = program.parents if program.is_absolute() else []
    places = (folder / name for folder in folders for name in ("", "prefix", "pfx"))
    return next(
        (path for path in places if any_case(path, "drive_c").is_dir() and (path / "user.reg").exists()), None
    )


def _launch(lutris: Lutris, levels: list[Settings]) -> Launch:
    launch = Launch(tools_dir=lutris.wines, environment=_environment(levels))
    version = _setting(levels, "wine", "version")
    if version == "custom":
        return replace(launch, wine=Path(_setting(levels, "wine", "custom_wine_path")))
    if version in SYSTEM_WINES:
        return replace(launch, wine=Path(SYSTEM_WINES[version]), uses_proton=False)
    if not version:
        return replace(
            launch, uses_proton=True, proton=proton_named(launch.environment.get("PROTONPATH", ""))
        )
    proton, wine = lutris.runner(version)
    if proton:
        chosen = proton_named(launch.environment.get("PROTONPATH", "")) or proton
        return replace(launch, uses_proton=True, proton=chosen)
    # A version that is not found may be one of Valve's Protons, which the prefix itself then names.
    return replace(launch, wine=wine, uses_proton=False) if wine else launch


def _runner(wines: Path, version: str) -> tuple[Path | None, Path | None]:
    folders = (tools_dir / version for tools_dir in [wines, *steam.tools_dirs()])
    proton = next((folder for folder in folders if (folder / "proton").exists()), None)
    return proton, None if proton else program_in(wines / version)


def _setting(levels: list[Settings], *keys: str) -> str:
    values = (level.text(*keys) for level in reversed(levels))
    return next((value for value in values if value not in ("", LATEST_PROTON)), "")


def _with_nvapi(prefix: Prefix, lutris: Lutris, levels: list[Settings]) -> Prefix:
    """Lutris counts nvml.dll as part of DXVK-NVAPI, and deletes or replaces it even with DXVK-NVAPI off."""
    version = _setting(levels, "wine", "dxvk_nvapi_version")
    if version.lower() == "manual" or prefix.is_for_proton:  # under Proton, our tool puts the DLL back
        return prefix
    is_on = _setting(levels, "wine", "dxvk_nvapi") != "False"
    folders = [lutris.nvapi / version] if version else lutris.nvapi.glob("*")
    has_own = is_on and any(os.path.exists(folder / "x64" / NVML) for folder in folders)
    launch = replace(prefix.launch, deleted_dlls=[NVML], warnings=[NVML_IS_REPLACED] if has_own else [])
    return replace(prefix, launch=launch)


def _environment(levels: list[Settings]) -> dict[str, str]:
    """Lutris expands nothing in its table of variables."""
    environment = {name: text for level in levels for name, text in level.texts("system", "env").items()}
    dlls = levels[-1].texts("wine", "overrides") or levels[-2].texts("wine", "overrides")
    return overrides.added_to(environment, dlls) | _prefix_command_variables(levels)


def _prefix_command_variables(levels: list[Settings]) -> dict[str, str]:
    """Reads a command prefix such as `env A=$HOME/b`. Lutris expands even quoted variables, with no shell."""
    try:
        words = shlex.split(os.path.expandvars(_setting(levels, "system", "prefix_command")))
    except ValueError as error:
        skipped(Unreadable(levels[-1].path, f"its prefix_command: {error}"))
        return {}
    arguments = itertools.dropwhile(lambda word: os.path.basename(word) != "env", words)
    return {found[1]: found[2] for found in map(shell.ASSIGNMENT.match, arguments) if found}
