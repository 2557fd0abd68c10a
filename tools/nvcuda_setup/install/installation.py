"""Installs and removes files and overrides.

The record is saved before each change that it describes. Whichever step was the last to finish,
both install and uninstall can therefore carry on from there.
"""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from ..base import files, pe
from ..base.errors import SetupError
from ..wine.registry import Registry
from . import record
from .record import InstalledFile, Record, locate

# Should our file go, a stub of the Wine's can still load.
OVERRIDE = "native,builtin"
OUR_OVERRIDES = (OVERRIDE, "native")  # the second is that of earlier releases
# A program that looks for nvcuda.dll* or for *.dll must not find one.
BACKUP = "before-wine-nvcuda.{number}.{name}.saved"


def install(
    folder: Path,
    version: str,
    contents: Mapping[str, bytes],
    registry: Registry | None = None,
    dlls: Sequence[str] = (),
    under_proton: bool = False,
) -> list[str]:
    """Writes the contents, keyed by their names in the record, and overrides the DLLs. Returns notes."""
    with files.locked(folder):
        state = record.load(folder) or Record(version)
        # Whatever may be refused is read before the first change.
        key = registry.read() if registry else None
        overrides = {dll.lower(): key.get(dll) for dll in dlls} if key else {}
        named = {_spelling(folder, state, name): content for name, content in contents.items()}

        state.version, state.complete = version, False
        notes = [
            note
            for name, content in named.items()
            for note in _put(folder, state, name, content, under_proton)
        ]
        if registry and key:
            state.made_overrides_key |= not key.exists()
            _set_overrides(folder, state, registry, overrides)
        state.complete = True
        record.save(folder, state)
        return notes


def uninstall(folder: Path, registry: Registry | None, under_proton: bool = False) -> list[str]:
    """Returns notes for the user."""
    with files.locked(folder):
        state = record.load(folder)
        if not state:
            return []
        key = registry.read() if registry else None
        overrides = {dll: key.get(dll) for dll in state.earlier_overrides} if key else {}

        state.complete = False
        record.save(folder, state)
        notes = _restore_overrides(state, registry, overrides) if registry else []
        for name in state.files:
            notes += _take_out(folder, state, name, under_proton)
        for name in reversed(state.made_folders):
            with contextlib.suppress(OSError):  # it is gone, or holds other files by now
                locate(folder, name).rmdir()
        os.unlink(folder / record.FILE_NAME)
        return notes


def changed_files(folder: Path, state: Record) -> list[str]:
    """The installed files that have since been replaced or deleted."""
    return [name for name, entry in state.files.items() if not _is_ours(locate(folder, name), entry)]


def _set_overrides(folder: Path, state: Record, registry: Registry, now: Mapping[str, str | None]) -> None:
    for dll, value in now.items():
        if dll not in state.earlier_overrides or value not in (*OUR_OVERRIDES, None):
            state.earlier_overrides[dll] = value
    record.save(folder, state)
    for dll, value in now.items():
        if value != OVERRIDE:
            registry.write(dll, OVERRIDE)


def _restore_overrides(state: Record, registry: Registry, now: Mapping[str, str | None]) -> list[str]:
    notes = []
    for dll, earlier in state.earlier_overrides.items():
        if now[dll] not in (*OUR_OVERRIDES, earlier):
            notes.append(f"Left the {dll} override alone, since it was changed after the install.")
        elif now[dll] != earlier:
            registry.write(dll, earlier)
    if state.made_overrides_key and (key := registry.read()).exists() and key.is_empty():
        registry.remove_key()
    return notes


def _is_ours(path: Path, entry: InstalledFile) -> bool:
    return path.is_file() and not path.is_symlink() and _digest(path.read_bytes()) in entry.sha256


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _spelling(folder: Path, state: Record, name: str) -> str:
    """Keeps the one already in use: beside NVCUDA.DLL, a second file would load only sometimes."""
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
    """Some Protons put their stub in our file's place at each launch. It is not the user's."""
    return bool(entry.sha256) and not path.is_symlink() and pe.is_wine_builtin(path)


def _rename_backups(folder: Path, state: Record, entry: InstalledFile) -> None:
    """Earlier releases gave them names that start as the DLL's does."""
    for old in list(entry.backups):
        if found := re.fullmatch(r"(.*)\.before-wine-nvcuda\.\d+", old):
            if os.path.lexists(locate(folder, old)):
                new = _free_backup_name(folder, found[1])
                entry.backups = [backup for backup in entry.backups if backup != new]
                entry.backups.insert(entry.backups.index(old), new)
                record.save(folder, state)
                os.rename(locate(folder, old), locate(folder, new))
            entry.backups.remove(old)


def _put(folder: Path, state: Record, name: str, content: bytes, under_proton: bool) -> list[str]:
    _make_folders(folder, state, name)
    path, entry = locate(folder, name), state.files.setdefault(name, InstalledFile())
    notes = []
    _rename_backups(folder, state, entry)
    if (
        os.path.lexists(path)
        and not _is_ours(path, entry)
        and not (under_proton and _is_refreshed_stub(path, entry))
    ):
        # Another folder of the drive may be on another disk.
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


def _take_out(folder: Path, state: Record, name: str, under_proton: bool) -> list[str]:
    path, entry = locate(folder, name), state.files[name]
    files.discard_unfinished(path.parent)
    if _is_ours(path, entry) or (under_proton and entry.backups and _is_refreshed_stub(path, entry)):
        os.unlink(path)
    # The earlier file may equal ours, and must not be taken for ours once it is back.
    entry.sha256 = []
    record.save(folder, state)

    notes = []
    backups = [found for backup in entry.backups if os.path.lexists(found := locate(folder, backup))]
    if os.path.lexists(path):
        notes.append(f"Left {path} alone, since it is not the file that was installed.")
    elif backups:
        os.rename(backups.pop(), path)
        notes.append(f"Put the earlier {path.name} back.")
    return notes + [f"An earlier {path.name} remains as {backup}." for backup in backups]
