"""Installs and removes files and overrides.

The record is saved before each change that it describes. Whichever step was the last to finish,
both install and uninstall can therefore carry on from there.
"""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from ..base import files
from ..base.errors import SetupError, is_disk_full
from ..wine.registry import Registry
from . import record, recorded_files
from .record import Record

# With builtin as well, Wine's own stub can still load if our file is deleted.
OVERRIDE = "native,builtin"
OUR_OVERRIDES = (OVERRIDE, "native")  # earlier releases wrote "native"
# Disk space for the record, new folders and the last block of each file.
SPARE_ROOM = 256 << 10


def install(
    folder: Path,
    version: str,
    contents: Mapping[str, bytes],
    registry: Registry | None = None,
    dlls: Sequence[str] = (),
    under_proton: bool = False,
    kept: Collection[str] = (),
) -> list[str]:
    """Writes the contents, keyed by their names in the record, and overrides the DLLs. Returns notes.

    Whatever else an earlier install left is removed, but for the kept files and their overrides.
    """
    with files.locked(folder):
        state = record.load(folder) or Record(version)
        wanted = {name.lower() for name in [*contents, *kept, *(f"{dll}.dll" for dll in dlls)]}
        dropped_files = [name for name in state.files if name.lower() not in wanted]
        dropped_dlls = [dll for dll in state.earlier_overrides if f"{dll}.dll" not in wanted]
        # Everything that can raise SetupError is read before the first change.
        key = registry.read() if registry else None
        overrides = {dll.lower(): key.get(dll) for dll in dlls} if key else {}
        dropped_overrides = {dll: key.get(dll) for dll in dropped_dlls} if key else {}
        named = {recorded_files.spelling(folder, state, name): data for name, data in contents.items()}
        _check_room(folder, sum(map(len, contents.values())) + len(str(key or "")) + SPARE_ROOM)

        state.version, state.complete = version, False
        notes = []
        for name, content in named.items():
            notes += recorded_files.put(folder, state, name, content, under_proton)
        for name in dropped_files:
            notes += recorded_files.take_out(folder, state, name, under_proton)
        if dropped_files:
            recorded_files.remove_empty_folders(folder, state)
        if registry and key:
            state.made_overrides_key |= not key.exists()
            _set_overrides(folder, state, registry, overrides)
            notes += _restore_overrides(state, registry, dropped_overrides)
        state.complete = True
        record.save(folder, state)
        return notes


def uninstall(folder: Path, registry: Registry | None, under_proton: bool = False) -> list[str]:
    """Returns notes for the user."""
    with files.locked(folder):
        state = record.load(folder)
        if not state:
            return []
        notes: list[str] = []
        try:
            notes += _remove_all(folder, state, registry, under_proton)
        except (SetupError, OSError) as error:
            if not is_disk_full(error):
                raise
            # Deleting our files first frees the space to rewrite the record and the registry.
            for name in state.files:
                recorded_files.delete_ours(folder, state, name)
            notes += _remove_all(folder, state, registry, under_proton)
        return notes


def _check_room(folder: Path, size: int) -> None:
    """A half-done install would mix DLLs of two releases. Unlike statvfs, a trial file also sees quotas."""
    try:
        with tempfile.TemporaryFile(prefix=files.UNFINISHED, dir=folder) as trial:
            os.posix_fallocate(trial.fileno(), 0, size)
    except OSError as error:
        if is_disk_full(error):
            needed = f"nothing was changed, and the install needs {(size >> 20) + 1} MiB"
            raise SetupError(f"cannot write to {folder}: {error.strerror}; {needed}") from None


def _remove_all(folder: Path, state: Record, registry: Registry | None, under_proton: bool) -> Iterator[str]:
    key = registry.read() if registry else None
    overrides = {dll: key.get(dll) for dll in state.earlier_overrides} if key else {}

    state.complete = False
    record.save(folder, state)
    for name in list(state.files):
        yield from recorded_files.take_out(folder, state, name, under_proton)
    recorded_files.remove_empty_folders(folder, state)
    if registry:
        yield from _restore_overrides(state, registry, overrides)
        if state.made_overrides_key and (key := registry.read()).exists() and key.is_empty():
            registry.remove_key()
    os.unlink(folder / record.FILE_NAME)


def _set_overrides(folder: Path, state: Record, registry: Registry, now: Mapping[str, str | None]) -> None:
    for dll, value in now.items():
        if dll not in state.earlier_overrides or value not in (*OUR_OVERRIDES, None):
            state.earlier_overrides[dll] = value
    record.save(folder, state)
    for dll, value in now.items():
        if value != OVERRIDE:
            registry.write(dll, OVERRIDE)


def _restore_overrides(state: Record, registry: Registry, now: Mapping[str, str | None]) -> Iterator[str]:
    for dll, value in now.items():
        earlier = state.earlier_overrides[dll]
        if value not in (*OUR_OVERRIDES, earlier):
            yield f"Left the {dll} override alone, since it was changed after the install."
        elif value != earlier:
            registry.write(dll, earlier)
        del state.earlier_overrides[dll]
