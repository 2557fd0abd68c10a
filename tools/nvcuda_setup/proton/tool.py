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


def make(shelf: Path, base: Path, prefix: Path) -> Path:
    stem = re.sub(r"[^A-Za-z0-9.]+", "-", base.name).strip("-.")
    names = (f"{stem}-nvcuda{f'-{number}' if number > 1 else ''}" for number in itertools.count(1))
    tool = next(shelf / name for name in names if base_of(shelf / name) == base or _is_free(shelf / name))
    is_new_shelf = not shelf.exists()
    (tool / USERS).mkdir(parents=True, exist_ok=True)
    _link(tool / BASE, base)
    _link(_user_link(tool, prefix), prefix)
    if is_new_shelf:
        (tool / MADE_SHELF).touch()
    for name in LINKED:
        if (base / name).exists():
            _link(tool / name, Path(BASE, name))
    files.replace(tool / "compatibilitytool.vdf", MANIFEST.format(name=tool.name).encode())
    files.replace(tool / "proton", Path(__file__).with_name("launch_script.py").read_bytes(), 0o755)
    return tool


def release(tool: Path, prefix: Path) -> bool:
    """Returns whether the tool is gone, since no other prefix uses it."""
    own = _user_link(tool, prefix)
    if any(user.exists() for user in (tool / USERS).iterdir() if user != own):
        own.unlink()
        return False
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
    return True


def _is_free(folder: Path) -> bool:
    """An interrupted make() may have left the empty folders."""
    return not os.path.lexists(folder) or list(folder.rglob("*")) == [folder / USERS]


def _user_link(tool: Path, prefix: Path) -> Path:
    return tool / USERS / hashlib.sha256(os.fsencode(prefix)).hexdigest()[:16]


def _link(path: Path, target: Path) -> None:
    if not path.is_symlink():
        path.symlink_to(target)
