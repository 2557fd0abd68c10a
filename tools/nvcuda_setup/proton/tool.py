"""Our compatibility tool: links to one Proton, with launch_script.py in front. Prefixes share it."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..base import files
from .launch_script import SPARES

BASE = "base"
# A link to each prefix that uses it, and a mark if its shelf was made for it.
USERS = "prefixes"
MADE_SHELF = "made-shelf"
# Offline, umu runs any game with the folder here that sorts last among those that start as GE-Proton or
# UMU-Proton, or among all. It sorts in lower case, where the underscore comes before every letter.
STEAMS_SHELF = "compatibilitytools.d"
UNMATCHED = "_"
# What launchers look at besides the script.
LINKED = ("files", "dist", "protonfixes", "toolmanifest.vdf", "version")
MANIFEST = """"compatibilitytools"
{{
  "compat_tools"
  {{
    "{name}"
    {{
      "install_path" "."
      "display_name" "{name}"
      "from_oslist" "windows"
      "to_oslist" "linux"
    }}
  }}
}}
"""


def spare_name(dll: str) -> str:
    """The name in the record of the copy that the script puts back."""
    return f"C:/{SPARES.removeprefix('drive_c/')}/{dll}"


def base_of(folder: Path) -> Path | None:
    """None unless the folder is a tool of ours."""
    is_ours = (folder / BASE).is_symlink() and (folder / USERS).is_dir()
    return Path(os.readlink(folder / BASE)) if is_ours else None


def used_by(prefix: Path, shelves: Iterable[Path]) -> Iterator[Path]:
    for shelf in dict.fromkeys(shelf.resolve() for shelf in shelves):
        yield from (
            tool
            for tool in sorted(shelf.glob("*"))
            if _user_link(tool, prefix).is_symlink() and base_of(tool)
        )


def name_of(tool: Path) -> str:
    """The name by which Steam shows the tool and remembers that it was chosen."""
    return tool.name.removeprefix(UNMATCHED)


def users(tool: Path) -> list[Path]:
    return sorted(Path(os.readlink(link)) for link in (tool / USERS).iterdir() if link.is_symlink())


def make(shelf: Path, base: Path, prefix: Path) -> Path:
    is_new_shelf = not shelf.exists()
    with _locked(shelf):
        tool = _folder_for(shelf, base)
        (tool / USERS).mkdir(parents=True, exist_ok=True)
        if ".." in (base_of(tool) or base).parts:  # as earlier releases kept it
            (tool / BASE).unlink()
        _link(tool / BASE, base)
        _link(_user_link(tool, prefix), prefix)
        if is_new_shelf:
            (tool / MADE_SHELF).touch()
        for name in LINKED:
            if (base / name).exists():
                _link(tool / name, Path(BASE, name))
        files.replace(tool / "compatibilitytool.vdf", MANIFEST.format(name=name_of(tool)).encode())
        files.replace(tool / "proton", Path(__file__).with_name("launch_script.py").read_bytes(), 0o755)
    return tool


def umu_may_pick(tool: Path) -> bool:
    """Earlier releases named the folder as the tool."""
    return tool.parent.name == STEAMS_SHELF and not tool.name.startswith(UNMATCHED)


def hide_from_umu(tool: Path) -> Path:
    """Renames the folder. Only a choice in Steam outlasts that."""
    renamed = tool.with_name(UNMATCHED + tool.name)
    with _locked(tool.parent), contextlib.suppress(FileNotFoundError):  # another install was first
        tool.rename(renamed)
    return renamed


def release(tool: Path, prefix: Path) -> bool:
    """Returns whether the tool is gone. A missing prefix counts, as it may be on an unplugged disk."""
    with _locked(tool.parent):
        if users(tool) != [prefix]:
            _user_link(tool, prefix).unlink()
            return False
        _remove(tool)
        return True


def _folder_for(shelf: Path, base: Path) -> Path:
    stem = re.sub(r"[^A-Za-z0-9.]+", "-", base.name).strip("-.")
    for tool in sorted(shelf.glob("*")):
        if (known := base_of(tool)) and known.name == base.name and known.resolve() == base.resolve():
            return tool
    names = (f"{stem}-nvcuda{f'-{number}' if number > 1 else ''}" for number in itertools.count(1))
    name = next(name for name in names if _is_free(shelf / name) and _is_free(shelf / (UNMATCHED + name)))
    return shelf / (UNMATCHED + name if shelf.name == STEAMS_SHELF else name)


@contextlib.contextmanager
def _locked(shelf: Path) -> Iterator[None]:
    """Locks the folder above, since the shelf itself comes and goes with our tools."""
    above = shelf.resolve().parent
    above.mkdir(parents=True, exist_ok=True)
    with files.locked(above, wait=True):
        yield


def _remove(tool: Path) -> None:
    made_shelf = (tool / MADE_SHELF).exists()
    files.discard_unfinished(tool)
    # What marks it as ours goes last, so that an interrupted removal can go on.
    for name in ("proton", "compatibilitytool.vdf", *LINKED, MADE_SHELF):
        (tool / name).unlink(missing_ok=True)
    for link in [*(tool / USERS).iterdir(), tool / BASE]:
        link.unlink()
    with contextlib.suppress(OSError):  # the user has put something there
        for folder in [tool / USERS, tool, *[tool.parent] * made_shelf]:
            folder.rmdir()


def _is_free(folder: Path) -> bool:
    """An interrupted make() may have left the empty folders."""
    return not os.path.lexists(folder) or list(folder.rglob("*")) == [folder / USERS]


def _user_link(tool: Path, prefix: Path) -> Path:
    return tool / USERS / hashlib.sha256(os.fsencode(prefix)).hexdigest()[:16]


def _link(path: Path, target: Path) -> None:
    try:
        path.symlink_to(target)
    except FileExistsError:
        if not path.is_symlink():
            raise
