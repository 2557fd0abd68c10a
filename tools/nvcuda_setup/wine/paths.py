"""Paths as users type them, in Windows' form or in Unix's."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..base.errors import SetupError
from ..base.files import any_case

DRIVE = re.compile(r"(?:[\\/]{2}[?.][\\/])?([A-Za-z]:)[\\/]?(.*)", re.DOTALL)


def unix_path(typed: str, prefix: Path) -> Path:
    """Finds each name in any letter case, as Wine does. The prefix gives the drives, and need not exist."""
    if os.path.lexists(typed):
        return Path(typed).absolute()
    text = typed.strip().strip('"')
    if drive := DRIVE.fullmatch(text):
        root, text = _root(drive[1].lower(), prefix), drive[2]
    else:
        text = os.path.expanduser(text.replace("\\", "/"))
        root = Path("/") if text.startswith("/") else Path.cwd()
    return any_case(root, *filter(None, re.split(r"[\\/]", text)))


def _root(drive: str, prefix: Path) -> Path:
    if (mapped := prefix / "dosdevices" / drive).is_dir():
        return mapped.resolve()
    if drive == "c:" and (folder := any_case(prefix, "drive_c")).is_dir():
        return folder
    if drive == "z:":
        return Path("/")
    raise SetupError(
        f"there is no drive {drive.upper()} in {prefix}; name the program's prefix with --prefix"
    )
