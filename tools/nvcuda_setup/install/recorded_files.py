"""Puts one file in place or takes it out, with a backup of what was there. The record is saved first."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import os
import re
from pathlib import Path, PurePosixPath

from ..base import files, pe
from ..base.errors import SetupError
from . import record
from .record import InstalledFile, Record, locate

# A backup's name must match neither nvcuda.dll* nor *.dll, which programs search for.
BACKUP = "before-wine-nvcuda.{number}.{name}.saved"


def is_ours(path: Path, entry: InstalledFile) -> bool:
    return path.is_file() and not path.is_symlink() and _digest(path.read_bytes()) in entry.sha256


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def spelling(folder: Path, state: Record, name: str) -> str:
    """The name in the letter case already on disk: of NVCUDA.DLL and nvcuda.dll, either might load."""
    recorded = next((known for known in state.files if known.lower() == name.lower()), name)
    root, rest = record.split(folder, recorded)
    path = files.any_case(root, *rest.split("/"))
    if path.is_dir() and not path.is_symlink():
        raise SetupError(f"{path} is a folder; move it out of the way")
    if blocking := [parent for parent in path.parents if os.path.lexists(parent) and not parent.is_dir()]:
        raise SetupError(f"{blocking[0]} is not a folder; move it out of the way")
    return recorded.removesuffix(rest) + str(path.relative_to(root))


def _make_folders(folder: Path, state: Record, name: str) -> None:
    for parent in map(str, reversed(PurePosixPath(name).parents)):
        if parent.startswith(record.DRIVE) and not locate(folder, parent).is_dir():
            state.made_folders = list(dict.fromkeys([*state.made_folders, parent]))
            record.save(folder, state)
            locate(folder, parent).mkdir()


def _is_refreshed_stub(path: Path, entry: InstalledFile) -> bool:
    """Some Protons replace our file with their stub at each launch. Such a stub needs no backup."""
    return bool(entry.sha256) and not path.is_symlink() and pe.is_wine_builtin(path)


def _rename_backups(folder: Path, state: Record, entry: InstalledFile) -> None:
    """Earlier releases named a backup nvcuda.dll.before-wine-nvcuda.1, which programs may find."""
    for old in list(entry.backups):
        if found := re.fullmatch(r"(.*)\.before-wine-nvcuda\.\d+", old):
            if os.path.lexists(locate(folder, old)):
                new = _free_backup_name(folder, found[1])
                entry.backups = [backup for backup in entry.backups if backup != new]
                entry.backups.insert(entry.backups.index(old), new)
                record.save(folder, state)
                os.rename(locate(folder, old), locate(folder, new))
            entry.backups.remove(old)


def put(folder: Path, state: Record, name: str, content: bytes, under_proton: bool) -> list[str]:
    _make_folders(folder, state, name)
    path, entry = locate(folder, name), state.files.setdefault(name, InstalledFile())
    notes = []
    _rename_backups(folder, state, entry)
    if (
        os.path.lexists(path)
        and not is_ours(path, entry)
        and not (under_proton and _is_refreshed_stub(path, entry))
    ):
        # A file outside system32 is backed up beside itself, since it may be on another disk.
        backup = _free_backup_name(folder, name if name.startswith(record.DRIVE) else path.name)
        entry.backups = [earlier for earlier in entry.backups if earlier != backup] + [backup]
        record.save(folder, state)
        os.rename(path, locate(folder, backup))
        notes.append(f"Kept the earlier {path.name} as {locate(folder, backup)}.")
    # Either the old or the new content may be found after an interruption.
    entry.sha256 = sorted({*entry.sha256, _digest(content)})
    record.save(folder, state)
    files.replace(path, content)
    entry.sha256 = [_digest(content)]
    return notes


def _free_backup_name(folder: Path, name: str) -> str:
    path = PurePosixPath(name)
    names = (
        str(path.with_name(BACKUP.format(number=number, name=path.name))) for number in itertools.count(1)
    )
    return next(backup for backup in names if not os.path.lexists(locate(folder, backup)))


def delete_ours(folder: Path, state: Record, name: str) -> None:
    """Works on a full disk, since the record need not change."""
    path = locate(folder, name)
    files.discard_unfinished(path.parent)
    if is_ours(path, state.files[name]):
        os.unlink(path)


def take_out(folder: Path, state: Record, name: str, under_proton: bool) -> list[str]:
    path, entry = locate(folder, name), state.files[name]
    delete_ours(folder, state, name)
    if under_proton and entry.backups and _is_refreshed_stub(path, entry):
        os.unlink(path)
    # Forget our hash first: the restored file may equal ours, and must not be deleted on a retry.
    entry.sha256 = []
    record.save(folder, state)

    notes = []
    backups = [found for backup in entry.backups if os.path.lexists(found := locate(folder, backup))]
    if os.path.lexists(path):
        notes.append(f"Left {path} alone, since it is not the file that was installed.")
    elif backups:
        os.rename(backups.pop(), path)
        notes.append(f"Put the earlier {path.name} back.")
    del state.files[name]
    return notes + [f"An earlier {path.name} remains as {backup}." for backup in backups]


def remove_empty_folders(folder: Path, state: Record) -> None:
    for name in reversed(state.made_folders):
        with contextlib.suppress(OSError):  # the folder is gone, or holds files
            locate(folder, name).rmdir()
    state.made_folders = [name for name in state.made_folders if locate(folder, name).is_dir()]
