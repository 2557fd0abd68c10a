"""Proton's prefixes, in every library of every Steam."""

from __future__ import annotations

import contextlib
import os
import zlib
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..base.files import any_case
from ..wine.launch import Launch
from ..wine.prefix import Prefix
from . import shell
from .games import Game, data_home, prefix_in, title_from
from .settings import Settings, Unreadable, once, read_binary_vdf, read_vdf, skipped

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
DATA_PATH = "STEAM_COMPAT_DATA_PATH"
# Steam sets these for a launch, to values that its files do not hold.
SET_AT_LAUNCH = ("PWD", "STEAM_COMPAT_INSTALL_PATH", "STEAM_COMPAT_SHADER_PATH", "STEAM_COMPAT_TOOL_PATHS")
# The numbers of non-Steam programs start here.
FIRST_SHORTCUT = 1 << 31


def games() -> Iterator[Game]:
    for folder in _steams():
        yield from Steam(folder).games()


def tools_dirs() -> list[Path]:
    return [_tools_dir(steam) for steam in _steams()]


def _steams() -> list[Path]:
    places = [*(Path.home() / name for name in FOLDERS), data_home() / "Steam"]
    return list(dict.fromkeys(place.resolve() for place in places if os.path.isdir(place)))


def _tools_dir(steam: Path) -> Path:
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
        if library.is_absolute() and os.access(library, os.R_OK | os.X_OK):  # a disk may be unplugged
            yield any_case(library, "steamapps").resolve()


class Steam:
    """One installation of Steam. Reads each file that its games share at most once."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.tools_dir = folder, _tools_dir(folder)
        self.libraries = list(dict.fromkeys(_steamapps_folders(folder)))
        self.apps = once(self._read_apps)
        self.mapping = once(self._read_mapping)
        self.tools = once(self._read_tools)
        self.shortcuts: dict[str, Settings] = {}
        self.damaged_shortcuts = None
        for path in self._account_files("shortcuts.vdf"):
            try:
                self.shortcuts |= _shortcuts(path)
            except Unreadable as error:
                skipped(error)
                self.damaged_shortcuts = error

    def games(self) -> Iterator[Game]:
        listed = (sorted(library.glob("compatdata/*"), key=str) for library in self.libraries)
        folders = [folder for some in listed for folder in some if os.path.exists(f"{folder}/pfx")]
        yield from (self._game(folder) for folder in folders)
        # A game whose launch options moved its prefix from the start has no folder in a library.
        others = dict(self.shortcuts)
        with contextlib.suppress(Unreadable):
            apps = self.apps().values.items()
            others |= {key: Settings(self.apps().path, app) for key, app in apps if isinstance(app, dict)}
        for number in sorted(others.keys() - {folder.name for folder in folders}):
            if f"{DATA_PATH}=" in str(others[number].values.get("launchoptions")):
                yield self._game(self.folder / "steamapps/compatdata" / number)

    def _game(self, compatdata: Path) -> Game:
        number, doubt = compatdata.name, None
        steams = {
            "SteamAppId": number,
            "SteamGameId": number,
            "STEAM_COMPAT_CLIENT_INSTALL_PATH": str(self.folder),
        }
        launch = Launch(None, True, None, self.tools_dir, steams)
        try:
            settings = self._settings(number)
            launch = _with_options(launch, settings.text("launchoptions"), compatdata)
            moved = Path(launch.environment[DATA_PATH]) if DATA_PATH in launch.environment else compatdata
            if DATA_PATH in launch.unknown or not moved.is_absolute():
                raise Unreadable(settings.path, f"only a launch of {number} would show its {DATA_PATH}")
            compatdata = moved
        except Unreadable as error:
            doubt = error
        title = title_from(partial(self._title, number))
        return Game(LAUNCHER, number, title, partial(self._prefix, number, compatdata, launch), doubt)

    def _settings(self, number: str) -> Settings:
        if number in self.shortcuts:
            return self.shortcuts[number]
        if self.damaged_shortcuts and number.isdecimal() and int(number) >= FIRST_SHORTCUT:
            raise self.damaged_shortcuts.with_traceback(None)
        return self.apps().section(number)

    def _title(self, number: str) -> str:
        """A game's prefix need not be in the library that holds the game."""
        if number in self.shortcuts:
            return self.shortcuts[number].text("appname")
        manifests = (read_vdf(library / f"appmanifest_{number}.acf") for library in self.libraries)
        return next(filter(None, (manifest.text("appstate", "name") for manifest in manifests)), "")

    def _prefix(self, number: str, compatdata: Path, launch: Launch) -> Prefix:
        try:
            # Valve's own Protons are not among the tools. For those, the prefix names its last Proton.
            if name := self.mapping().text(number, "name").lower():
                launch = replace(launch, proton=self.tools().get(name))
        except Unreadable as error:
            skipped(error)  # config.vdf chooses only the Proton, so the prefix is still known
        return prefix_in(compatdata, launch)

    def _account_files(self, name: str) -> list[Path]:
        """Each account's file of that name, the most recently used last."""
        paths = filter(os.path.exists, self.folder.glob(f"userdata/*/config/{name}"))
        return sorted(paths, key=os.path.getmtime)

    def _read_apps(self) -> Settings:
        if accounts := self._account_files("localconfig.vdf"):
            return read_vdf(accounts[-1]).section("userlocalconfigstore", *SECTION, "apps")
        return Settings(self.folder, None)

    def _read_mapping(self) -> Settings:
        config = read_vdf(self.folder / "config/config.vdf")
        return config.section("installconfigstore", *SECTION, "compattoolmapping")

    def _read_tools(self) -> dict[str, Path]:
        tools: dict[str, Path] = {}
        for manifest in sorted(self.tools_dir.glob("*/compatibilitytool.vdf"), reverse=True):
            try:
                names = read_vdf(manifest).section("compatibilitytools", "compat_tools").values
                tools |= dict.fromkeys(names, manifest.parent)
            except Unreadable as error:
                skipped(error)
        return tools


def _shortcuts(path: Path) -> dict[str, Settings]:
    """The non-Steam programs of one account, by number."""
    listed, found = read_binary_vdf(path).section("shortcuts"), {}
    for shortcut in map(listed.section, listed.values):
        # If the file has no appid, Steam derives one from the program's path and name.
        name = os.fsencode(shortcut.text("exe") + shortcut.text("appname"))
        found[str(shortcut.values.get("appid") or zlib.crc32(name) | FIRST_SHORTCUT)] = shortcut
    return found


def _with_options(launch: Launch, options: str, compatdata: Path) -> Launch:
    """Applies launch options, which Steam runs with /bin/sh. Without %command%, they are only arguments."""
    line, command, _ = options.partition("%command%")
    if not command or "=" not in line:
        return launch
    own = {**dict.fromkeys(SET_AT_LAUNCH), **launch.environment, DATA_PATH: str(compatdata)}
    found = shell.variables(line, ChainMap(own, os.environ))  # type: ignore[arg-type]
    if f"{DATA_PATH}=" in line:
        found.setdefault(DATA_PATH, None)  # set in a way that we cannot follow, as inside `bash -c`
    known = {name: value for name, value in found.items() if value is not None}
    return replace(launch, environment={**launch.environment, **known}, unknown=sorted(found.keys() - known))
