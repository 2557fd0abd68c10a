"""The prefixes of Bottles, native or Flatpak."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..wine.build import program_in
from ..wine.prefix import Prefix
from .settings import settings_text, xdg_folder, yaml_string

LAUNCHER = "Bottles"
FLATPAK_DATA = ".var/app/com.usebottles.bottles/data"


def prefixes() -> Iterator[Prefix]:
    for data in (xdg_folder("XDG_DATA_HOME", ".local/share"), Path.home() / FLATPAK_DATA):
        base = data / "bottles"
        custom = yaml_string(settings_text(base / "data.yml"), "custom_bottles_path")
        for shelf in [base / "bottles", *([Path(custom)] if custom else [])]:
            for folder in sorted(shelf.glob("*")):
                # A bottle made in a place of its own leaves a placeholder on the shelf.
                bottle = Path(yaml_string(settings_text(folder / "placeholder.yml"), "Path") or folder)
                if settings := settings_text(bottle / "bottle.yml"):
                    wine = program_in(base / "runners" / yaml_string(settings, "Runner"))
                    yield Prefix(bottle.resolve(), LAUNCHER, folder.name, yaml_string(settings, "Name"), wine)
