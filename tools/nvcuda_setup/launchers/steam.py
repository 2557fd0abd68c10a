"""Proton's prefixes, in every library of every Steam."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from ..base.files import any_case
from ..wine.build import program_in
from ..wine.prefix import Prefix
from .settings import settings_text, vdf_pairs, xdg_folder

LAUNCHER = "Steam"
FLATPAK_HOME = ".var/app/com.valvesoftware.Steam"
FOLDERS = (
    ".steam/steam",
    ".local/share/Steam",
    f"{FLATPAK_HOME}/.local/share/Steam",
    f"{FLATPAK_HOME}/data/Steam",
    "snap/steam/common/.local/share/Steam",
)


def prefixes() -> Iterator[Prefix]:
    libraries = list(dict.fromkeys(_steamapps_folders()))
    for steamapps in libraries:
        for pfx in sorted(steamapps.glob("compatdata/*/pfx")):
            # A game's prefix need not be in the library that holds the game.
            manifests = (library / f"appmanifest_{pfx.parent.name}.acf" for library in libraries)
            titles = (value for path in manifests for key, value in vdf_pairs(path) if key == "name")
            yield compatdata_prefix(pfx.parent, next(titles, ""))


def compatdata_prefix(compatdata: Path, title: str = "") -> Prefix:
    # The second line of config_info is the font folder of the Proton that last ran the prefix.
    lines = settings_text(compatdata / "config_info").splitlines()
    wine = program_in(Path(lines[1]).parent.parent) if len(lines) > 1 else None
    return Prefix((compatdata / "pfx").resolve(), LAUNCHER, compatdata.name, title, wine)


def is_compatdata(folder: Path) -> bool:
    return (folder / "pfx").is_dir() and not any_case(folder, "drive_c").is_dir()


def _steamapps_folders() -> Iterator[Path]:
    home = Path.home()
    for steam in [*(home / name for name in FOLDERS), xdg_folder("XDG_DATA_HOME", ".local/share") / "Steam"]:
        libraries = [steam]
        for folder in ("steamapps", "config"):
            pairs = vdf_pairs(any_case(steam, folder) / "libraryfolders.vdf")
            # The older format has "1" "/path"; in the newer one, numbers are games and their sizes.
            libraries += [
                Path(value) for key, value in pairs if (key == "path" or key.isdigit()) and value[:1] == "/"
            ]
        for library in libraries:
            if os.access(library, os.R_OK | os.X_OK):  # its disk may be unplugged
                yield any_case(library, "steamapps").resolve()
