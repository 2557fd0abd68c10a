"""Which Proton runs a prefix, and how its user picks another."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from ..base.errors import SetupError
from ..wine.prefix import Prefix
from . import tool

STEPS = {
    "Steam": "restart Steam, and choose {name} under the game's Properties, Compatibility",
    "Lutris": "restart Lutris, and choose {name} as the Wine version under the game's Runner options",
    "Heroic": "restart Heroic, and choose {name} as the Wine version in the game's settings",
    "Bottles": "restart Bottles, and choose {name} as the game's Proton",
}


def chosen(prefix: Prefix) -> Path | None:
    """The Proton or the tool that the next launch would use."""
    return prefix.launch.proton or prefix.last_proton


def base_for(prefix: Prefix, requested: str | None) -> Path | None:
    """The Proton that our tool is to wrap. None if the prefix has had no Proton, or its Proton is gone."""
    if requested:
        folder = Path(os.path.expanduser(requested)).absolute()
        folder = folder.parent if folder.name == "proton" and folder.is_file() else folder
        if not (folder / "proton").is_file():
            raise SetupError(f"{folder} is no Proton: it has no file named proton")
        candidates = [folder]
    else:
        candidates = list(filter(None, [prefix.launch.proton, prefix.last_proton]))
    bases = (_without_dots(tool.base_of(folder) or folder) for folder in candidates)
    return next((base for base in bases if (base / "proton").is_file()), None)


def step_to_choose(prefix: Prefix, folder: Path) -> str:
    by_variable = f"start the program, and the doctor, with PROTONPATH={shlex.quote(str(folder))}"
    if prefix.launcher not in STEPS or "PROTONPATH" in prefix.launch.environment:
        return by_variable
    return STEPS[prefix.launcher].format(
        name=tool.name_of(folder) if prefix.launcher == "Steam" else folder.name
    )


def _without_dots(folder: Path) -> Path:
    """Resolves the path up to its last "..", which breaks if a folder before it goes. Later links stay."""
    end = max((index + 1 for index, part in enumerate(folder.parts) if part == ".."), default=1)
    return Path(os.path.realpath(Path(*folder.parts[:end])), *folder.parts[end:])
