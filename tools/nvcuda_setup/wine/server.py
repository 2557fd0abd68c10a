"""Finds the wineserver that is running a prefix, without running Wine."""

from __future__ import annotations

import contextlib
import fcntl
import os
import struct
from dataclasses import dataclass
from pathlib import Path

from ..base.files import read_text

FLOCK = struct.Struct("hhqqi4x")


@dataclass(frozen=True)
class Server:
    # None if the server runs in a sandbox. A Wine started here would then start a second server.
    program: Path | None


def find_server(prefix: Path) -> Server | None:
    status = prefix.stat()
    lock = f"server-{status.st_dev:x}-{status.st_ino:x}/lock"
    return _among_processes(lock) or _among_locks(prefix, lock)


def _among_processes(lock: str) -> Server | None:
    """Finds the server by its open lock file. This works for a Flatpak too, which has its own /tmp."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # the process has ended, or is another user's
            if not read_text(process / "comm").startswith("wineserver"):
                continue
            for descriptor in (process / "fd").iterdir():
                with contextlib.suppress(FileNotFoundError):
                    opened = os.readlink(descriptor)
                    if opened.removesuffix(" (deleted)").endswith(f"/{lock}"):
                        return Server(_program(process) if _same_file(descriptor, opened) else None)
    return None


def _among_locks(prefix: Path, lock: str) -> Server | None:
    """Finds the server by its lock. This works from a container that shares /tmp but hides processes."""
    uid = prefix.stat().st_uid
    folders = [Path(f"/tmp/.wine-{uid}"), Path(f"/run/user/{uid}/wine")]
    if (prefix / "wineserver").is_file():  # Debian's Wine picks a random folder and names it here
        name = read_text(prefix / "wineserver").strip("\0\r\n")
        folders += [Path("/tmp", name), Path(os.environ.get("TMPDIR", "/tmp"), name)]
    for folder in folders:
        with contextlib.suppress(OSError), (folder / lock).open("rb") as file:
            answer = fcntl.fcntl(file, fcntl.F_GETLK, FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0))
            kind, *_, pid = FLOCK.unpack(answer)
            if kind != fcntl.F_UNLCK:
                return Server(_program(Path("/proc", str(pid))))
    return None


def _program(process: Path) -> Path | None:
    with contextlib.suppress(OSError):
        program = os.readlink(process / "exe")
        if _same_file(process / "exe", program):
            return Path(program)
    return None


def _same_file(theirs: Path, ours: str) -> bool:
    return os.path.exists(ours) and theirs.samefile(ours)
