"""File operations that survive an interruption and never write through a symlink."""

from __future__ import annotations

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from .errors import SetupError

UNFINISHED = ".wine-nvcuda.tmp"


def any_case(folder: Path, *names: str) -> Path:
    """Joins names as Wine looks them up: the exact spelling if it exists, else in any letter case."""
    for name in names:
        if not os.path.lexists(folder / name) and folder.is_dir():
            name = min((entry for entry in os.listdir(folder) if entry.lower() == name.lower()), default=name)
        folder /= name
    return folder


def read_text(path: Path) -> str:
    """Keeps line ends and stray bytes, so that the text can be written back or used as a file name."""
    return path.read_bytes().decode(errors="surrogateescape")


def replace(path: Path, content: bytes, mode: int = 0o644) -> None:
    """Renames a new file over the path. Running programs keep the old file mapped."""
    discard_unfinished(path.parent)
    unfinished = path.with_name(UNFINISHED)
    try:
        with unfinished.open("xb") as file:
            file.write(content)
            file.flush()
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        os.replace(unfinished, path)
    except OSError as error:
        raise SetupError(f"cannot write to {path.parent}: {error.strerror}") from None
    finally:
        discard_unfinished(path.parent)


def discard_unfinished(folder: Path) -> None:
    if os.path.lexists(folder / UNFINISHED):
        os.unlink(folder / UNFINISHED)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SetupError(f"another nvcuda-setup is working in {folder}") from None
        except OSError:
            pass  # NFS cannot lock a folder, and clusters keep prefixes there
        yield
    finally:
        os.close(descriptor)
