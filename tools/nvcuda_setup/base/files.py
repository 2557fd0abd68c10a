"""File operations that survive an interruption and never write through a symlink."""

from __future__ import annotations

import contextlib
import fcntl
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from .errors import SetupError

UNFINISHED = ".wine-nvcuda.tmp"


def any_case(folder: Path, *names: str) -> Path:
    """Joins names as Wine looks them up: the exact spelling if it exists, else in any letter case."""
    if os.path.lexists(exact := folder.joinpath(*names)):
        return exact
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
    try:
        with _unfinished_file(path.parent) as (file, name):
            file.write(content)
            file.flush()
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
            os.replace(name, path)
    except OSError as error:
        raise SetupError(f"cannot write to {path.parent}: {error.strerror}") from None
    finally:
        discard_unfinished(path.parent)


def discard_unfinished(folder: Path) -> None:
    """Removes the temporary files of interrupted writers. A live writer holds a lock on its file."""
    for path in folder.glob(f"{UNFINISHED}*"):
        with contextlib.ExitStack() as stack:
            try:
                descriptor = os.open(path, os.O_RDWR | os.O_NOFOLLOW)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            except OSError:
                pass  # the file is a link or is gone, or the file system has no locks
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)


@contextlib.contextmanager
def locked(folder: Path, *, wait: bool = False) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise SetupError(f"another nvcuda-setup is working in {folder}") from None
        except OSError:
            pass  # NFS cannot lock a folder, and clusters keep prefixes there
        yield
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _unfinished_file(folder: Path) -> Iterator[tuple[BinaryIO, str]]:
    while True:
        descriptor, name = tempfile.mkstemp(prefix=UNFINISHED, dir=folder)
        with open(descriptor, "wb") as file:
            with contextlib.suppress(OSError):  # the file system has no locks
                fcntl.flock(file, fcntl.LOCK_EX)
            if os.path.exists(name):  # else another process removed the file before we locked it
                yield file, name
                return
