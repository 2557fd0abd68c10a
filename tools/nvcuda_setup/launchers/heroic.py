"""The prefixes of Heroic, native or Flatpak."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..wine.launch import Launch
from ..wine.prefix import Prefix
from .games import Game, config_home, prefix_in
from .settings import Settings, Unreadable, once, read_json

LAUNCHER = "Heroic"
FLATPAK_CONFIG = ".var/app/com.heroicgameslauncher.hgl/config"
# The file in which each store lists its games, and the list's key.
LIBRARIES = {
    "store_cache/legendary_library.json": "library",
    "store_cache/gog_library.json": "games",
    "store_cache/nile_library.json": "library",
    "sideload_apps/library.json": "games",
}
DEFAULT_PREFIX = "~/Games/Heroic/Prefixes/shared"


def games() -> Iterator[Game]:
    for heroic in _installations():
        titles, config = _titles(heroic), once(partial(read_json, heroic / "config.json"))
        for path in sorted(heroic.glob("GamesConfig/*.json")):
            yield Game(LAUNCHER, path.stem, titles.get(path.stem, ""), partial(_prefix, heroic, config, path))


def tools_dirs() -> list[Path]:
    return [heroic / "tools/proton" for heroic in _installations()]


def _installations() -> list[Path]:
    return [config / "heroic" for config in (config_home(), Path.home() / FLATPAK_CONFIG)]


def _titles(heroic: Path) -> dict[str, str]:
    titles: dict[str, str] = {}
    for name, key in LIBRARIES.items():
        with contextlib.suppress(Unreadable):  # titles only label the games
            listed = (Settings(heroic / name, game) for game in read_json(heroic / name).items(key))
            titles |= {game.text("app_name"): game.text("title") for game in listed}
    return titles


def _prefix(heroic: Path, config: Callable[[], Settings], path: Path) -> Prefix:
    defaults = config().section("defaultSettings")
    settings = Settings(path, defaults.values | read_json(path).section(path.stem).values)
    variables = (Settings(path, entry) for entry in settings.items("enviromentOptions"))
    environment = {
        entry.text("key"): _unquoted(entry.text("value")) for entry in variables if entry.text("key")
    }
    launch = Launch(tools_dir=heroic / "tools/proton", environment=environment)
    program = Path(settings.text("wineVersion", "bin"))
    if settings.text("wineVersion", "type") == "proton":
        launch = replace(launch, uses_proton=True, proton=program.parent)
    elif program.name:
        launch = replace(launch, uses_proton=False, wine=program)
    folder = (settings.text("winePrefix") or DEFAULT_PREFIX).replace("~", str(Path.home()), 1)
    return prefix_in(Path(folder), launch)


def _unquoted(value: str) -> str:
    """Heroic takes off enclosing double quotes, and expands nothing."""
    return value.strip('"') if value.startswith('"') and value.endswith('"') else value
