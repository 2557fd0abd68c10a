"""Other processes: runs a command with a time limit, and lists the files that a process has mapped."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .errors import SetupError


class MappedFile(NamedTuple):
    path: Path
    device: int
    inode: int


def run(command: Sequence[str | Path], env: Mapping[str, str], seconds: float, late: str) -> tuple[int, str]:
    """Returns the exit status and all output. After that many seconds, raises SetupError(late)."""
    # A file, since Wine's services would inherit a pipe and hold it open.
    with tempfile.TemporaryFile() as log:
        try:
            status = subprocess.call(
                command, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            raise SetupError(late) from None
        log.seek(0)
        return status, log.read().decode(errors="replace").strip()


def mapped_files(pid: int) -> list[MappedFile]:
    """Empty if there is no such process. Raises PermissionError for another user's process."""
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
