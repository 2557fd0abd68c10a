"""Proton's prefixes, in every library of every Steam."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..base.files import any_case
from ..wine.launch import Launch
from ..wine.prefix import Prefix
from .games import Game, prefix_in, title_from
from .settings import Unreadable, read_vdf, skipped, xdg_folder

LAUNCHER = "Steam"
FLATPAK_HOME = ".var/app/com.valvesoftware.Steam"
FOLDERS = (
    ".steam/steam",
    ".local/share/Steam",
    f"{FLATPAK_HOME}/.local/share/Steam",
    f"{FLATPAK_HOME}/data/Steam",
    "snap/steam/common/.local/share/Steam",
)
SECTION = ("software", "valve", "steam")


def games() -> Iterator[Game]:
    for steam in _steams():
        libraries = list(dict.fromkeys(_steamapps_folders(steam)))
        for folder in (
            pfx.parent for library in libraries for pfx in sorted(library.glob("compatdata/*/pfx"))
        ):
            title = title_from(partial(_title, libraries, folder.name))
            yield Game(LAUNCHER, folder.name, title, partial(_prefix, steam, folder))


def shelves() -> list[Path]:
    return [_shelf(steam) for steam in _steams()]


def _steams() -> list[Path]:
    places = [
        *(Path.home() / name for name in FOLDERS),
        xdg_folder("XDG_DATA_HOME", ".local/share") / "Steam",
    ]
    return list(dict.fromkeys(place.resolve() for place in places if os.path.isdir(place)))


def _shelf(steam: Path) -> Path:
    # On Debian, ~/.steam/steam is only a folder of data.
    is_debians = steam == Path.home().resolve() / ".steam/steam" and (steam.parent / "root").is_dir()
    return ((steam.parent / "root").resolve() if is_debians else steam) / "compatibilitytools.d"


def _steamapps_folders(steam: Path) -> Iterator[Path]:
    libraries = [steam]
    for folder in ("steamapps", "config"):
        try:
            listed = read_vdf(any_case(steam, folder) / "libraryfolders.vdf").section("libraryfolders")
            # The older format has "1" "/path".
            for key in filter(str.isdigit, listed.values):
                libraries.append(Path(listed.text(key, *["path"] * isinstance(listed.values[key], dict))))
        except Unreadable as error:
            skipped(error)
    for library in libraries:
        if library.is_absolute() and os.access(library, os.R_OK | os.X_OK):  # its disk may be unplugged
            yield any_case(library, "steamapps").resolve()


def _title(libraries: list[Path], number: str) -> str:
    """A game's prefix need not be in the library that holds the game."""
    titles = (
        read_vdf(library / f"appmanifest_{number}.acf").text("appstate", "name") for library in libraries
    )
    return next(filter(None, titles), "")


def _prefix(steam: Path, compatdata: Path) -> Prefix:
    number = compatdata.name
    environment = {
        "SteamAppId": number,
        "SteamGameId": number,
        "STEAM_COMPAT_CLIENT_INSTALL_PATH": str(steam),
    }
    proton = None
    try:  # these files do not say where the prefix is
        proton = _chosen_tool(steam, number)
        environment |= _launch_variables(steam, number)
    except Unreadable as error:
        skipped(error)
    return prefix_in(compatdata, Launch(None, True, proton, _shelf(steam), environment))


def _chosen_tool(steam: Path, number: str) -> Path | None:
    """None for one of Valve's, which is then the one that last ran the prefix."""
    mapping = read_vdf(steam / "config/config.vdf").section(
        "installconfigstore", *SECTION, "compattoolmapping"
    )
    if name := mapping.text(number, "name").lower():
        for manifest in sorted(_shelf(steam).glob("*/compatibilitytool.vdf")):
            if name in read_vdf(manifest).section("compatibilitytools", "compat_tools").values:
                return manifest.parent
    return None


def _launch_variables(steam: Path, number: str) -> dict[str, str]:
    """Those in the game's launch options, for the account that was used last."""
    accounts = sorted(steam.glob("userdata/*/config/localconfig.vdf"), key=os.path.getmtime)
    if not accounts:
        return {}
    options = read_vdf(accounts[-1]).text("userlocalconfigstore", *SECTION, "apps", number, "launchoptions")
    try:
        words = shlex.split(options.partition("%command%")[0]) if "%command%" in options else []
    except ValueError as error:
        raise Unreadable(accounts[-1], f"the launch options of {number}: {error}") from None
    return dict(word.split("=", 1) for word in words if re.match(r"\w+=", word))
