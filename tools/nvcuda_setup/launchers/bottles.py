"""The bottles and the umu games of Bottles, native or Flatpak."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ..wine import overrides
from ..wine.build import program_in
from ..wine.launch import Launch
from ..wine.prefix import Prefix
from .games import Game, data_home, prefix_in, proton_named, title_from
from .settings import Settings, Unreadable, once, read_yaml, skipped

LAUNCHER = "Bottles"
FLATPAK_DATA = ".var/app/com.usebottles.bottles/data"


def games() -> Iterator[Game]:
    for base in _installations():
        for folder in (folder for top in _bottle_folders(base) for folder in sorted(top.glob("*/"))):
            read = once(partial(_read_bottle, folder))
            yield Game(LAUNCHER, folder.name, _title(read, "Name"), partial(_bottle, base, read))
        for path in sorted(base.glob("umu/games/*/game.yml")):
            read = once(partial(read_yaml, path))
            yield Game(LAUNCHER, path.parent.name, _title(read, "name"), partial(_umu_game, base, read))


def tools_dirs() -> list[Path]:
    return [base / "runners" for base in _installations()]


def _installations() -> list[Path]:
    return [data / "bottles" for data in (data_home(), Path.home() / FLATPAK_DATA)]


def _bottle_folders(base: Path) -> Iterator[Path]:
    yield base / "bottles"
    try:
        if custom := read_yaml(base / "data.yml").text("custom_bottles_path"):
            yield Path(custom)
    except Unreadable as error:
        skipped(error)


def _read_bottle(folder: Path) -> Settings:
    """For a bottle that was made elsewhere, the usual folder holds only a placeholder."""
    if os.path.lexists(placeholder := folder / "placeholder.yml"):
        if not (place := read_yaml(placeholder).text("Path")):
            raise Unreadable(placeholder, "it has no Path")
        folder = Path(place)
    return read_yaml(folder / "bottle.yml")


def _title(read: Callable[[], Settings], key: str) -> str:
    return title_from(lambda: read().text(key))


def _bottle(base: Path, read: Callable[[], Settings]) -> Prefix | None:
    """In a bottle, Bottles runs even a Proton's Wine directly, without the proton script."""
    settings = read()
    if not settings.values:
        return None
    # Bottles expands nothing, and leaves out a value that YAML reads as a number.
    listed = settings.section("Environment_Variables")
    variables = {
        str(name): listed.text(name) for name, value in listed.values.items() if isinstance(value, str)
    }
    environment = overrides.added_to(variables, settings.texts("DLL_Overrides"))
    inherited = list(map(str, settings.items("Inherited_Environment_Variables")))
    wine = program_in(base / "runners" / settings.text("Runner"))
    is_limited = settings.values.get("Limit_System_Environment")
    return prefix_in(
        settings.path.parent,
        Launch(wine, False, environment=environment, inherited=inherited if is_limited else None),
    )


def _umu_game(base: Path, read: Callable[[], Settings]) -> Prefix | None:
    settings = read()
    folder, name = settings.text("prefix", "path"), settings.text("proton")
    proton = base / "runners" / name if name and (base / "runners" / name).is_dir() else proton_named(name)
    launch = Launch(None, True, proton, base / "runners", settings.texts("environment"))
    return prefix_in(base / "umu" / os.path.expanduser(folder), launch) if folder else None
