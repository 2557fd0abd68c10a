"""The files that a running process has mapped."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple


class MappedFile(NamedTuple):
    path: Path
    device: int
    inode: int


def mapped_files(pid: int) -> list[MappedFile]:
    """Empty if there is no such process. Raises PermissionError for another user's."""
    try:
        lines = os.fsdecode(Path(f"/proc/{pid}/maps").read_bytes()).split("\n")
    except (FileNotFoundError, ProcessLookupError):
        return []
    found = []
    for fields in (line.split(maxsplit=5) for line in dict.fromkeys(lines)):
        if len(fields) == 6 and fields[5].startswith("/"):
            major, minor = (int(number, 16) for number in fields[3].split(":"))
            path = Path(fields[5].removesuffix(" (deleted)").replace("\\012", "\n"))
            found.append(MappedFile(path, os.makedev(major, minor), int(fields[4])))
    return list(dict.fromkeys(found))


def has_mapped(pid: int, path: Path) -> bool:
    status, real_path = path.stat(), path.resolve()
    # On btrfs and overlayfs the device differs from stat's; in a container the path does.
    return any(
        file.path == real_path or (file.device, file.inode) == (status.st_dev, status.st_ino)
        for file in mapped_files(pid)
    )
