"""What the launchers have in common."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..base.files import any_case
from ..wine.launch import Launch
from ..wine.prefix import Prefix
from .settings import Unreadable


class Game(NamedTuple):
    launcher: str
    name: str
    title: str
    # Returns the game's prefix, or None. May raise Unreadable.
    locate: Callable[[], Prefix | None]
    # Set if a setting that could move the prefix is unreadable. locate() then gives the default place.
    doubt: Unreadable | None = None

    def prefix(self) -> Prefix | None:
        found = self.locate()
        return found and dataclasses.replace(found, launcher=self.launcher, name=self.name, title=self.title)


def title_from(read: Callable[[], str]) -> str:
    """A title only labels a game, so a damaged file leaves it empty."""
    try:
        return read()
    except Unreadable:
        return ""


def data_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")


def config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def umu_tools_dir() -> Path:
    return data_home() / "Steam/compatibilitytools.d"


def proton_named(value: str) -> Path | None:
    """As umu reads PROTONPATH. None for a name such as GE-Proton, which stands for the latest."""
    folder = umu_tools_dir() / os.path.expanduser(value)
    return folder if value and ("/" in value or folder.is_dir()) else None


def prefix_in(folder: Path, launch: Launch) -> Prefix:
    """Proton keeps the prefix in the subfolder pfx. Under umu, pfx is a link to the folder itself."""
    folder = (folder if folder.is_absolute() else Path(os.path.expanduser(folder))).absolute()
    if folder.name == "pfx" and (folder.parent / "config_info").is_file():
        folder = folder.parent
    by_proton = launch.uses_proton is not False and os.path.isfile(f"{folder}/config_info")
    has_pfx = os.path.isdir(f"{folder}/pfx") and (by_proton or not any_case(folder, "drive_c").is_dir())
    path = Path(os.path.realpath(f"{folder}/pfx" if has_pfx else folder))
    return Prefix(path, launch=launch, compatdata=folder if by_proton and has_pfx else None)
