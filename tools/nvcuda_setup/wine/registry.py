"""Reads and writes a prefix's DLL overrides: in user.reg, or through reg.exe while a server owns it."""

from __future__ import annotations

import errno
import os
import stat
from pathlib import Path
from typing import Protocol

from ..base import files, processes
from ..base.errors import SetupError
from .prefix import Prefix
from .reg_text import EXPORTED_KEY, USER_REG_KEY, StringKey
from .runner import Wine, safe_wine
from .server import find_server

REG_EXE = r"C:\windows\system32\reg.exe"
TIMEOUT_SECONDS = 60


class Registry(Protocol):
    def read(self) -> StringKey: ...

    def write(self, dll: str, value: str | None) -> None: ...

    def remove_key(self) -> None: ...


def open_registry(prefix: Prefix, wine: Path | None) -> Registry:
    if not find_server(prefix.path):
        return RegistryFile(prefix)
    try:
        return RunningRegistry(safe_wine(prefix, wine))
    except SetupError as error:
        raise SetupError(f"{prefix.path} is in use and {error}. Closing its programs also works.") from None


class RegistryFile:
    def __init__(self, prefix: Prefix) -> None:
        self._prefix = prefix
        self._path = (prefix.path / "user.reg").resolve()  # Wine, too, keeps a linked user.reg linked

    def read(self) -> StringKey:
        files.discard_unfinished(self._path.parent)
        text = files.read_text(self._path) if self._path.is_file() else ""
        if not text.startswith("WINE REGISTRY Version 2"):
            raise SetupError(f"{self._path} is missing or damaged; start the prefix once to repair it")
        return StringKey(text, USER_REG_KEY)

    def write(self, dll: str, value: str | None) -> None:
        key = self.read()
        key.set(dll, value)
        self._save(key)

    def remove_key(self) -> None:
        key = self.read()
        key.remove_key()
        self._save(key)

    def _save(self, key: StringKey) -> None:
        self._check_stopped()
        mode = stat.S_IMODE(self._path.stat().st_mode)
        files.replace(self._path, str(key).encode(errors="surrogateescape"), mode)
        self._check_stopped()  # a wineserver that read the old file would later write that back

    def _check_stopped(self) -> None:
        if find_server(self._prefix.path):
            raise SetupError(f"Wine started in {self._prefix.path} meanwhile; run the command again")


class RunningRegistry:
    def __init__(self, wine: Wine) -> None:
        self._wine = wine

    def read(self) -> StringKey:
        # What reg.exe prints is translated; what it exports is not. The parent key always exists,
        # so a failure cannot be mistaken for a missing override.
        exported = self._wine.prefix.system32 / files.UNFINISHED
        files.discard_unfinished(exported.parent)
        try:
            self._reg("export", r"HKCU\Software\Wine", rf"C:\windows\system32\{exported.name}", "/y")
            text = exported.read_bytes().decode("utf-16", errors="replace")
            if not text.endswith("\r\n\r\n"):  # reg.exe ignores a failed write
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(exported.parent))
            return StringKey(text, EXPORTED_KEY)
        finally:
            files.discard_unfinished(exported.parent)

    def write(self, dll: str, value: str | None) -> None:
        if value is None:
            self._reg("delete", EXPORTED_KEY, "/v", dll, "/f")
        else:
            self._reg("add", EXPORTED_KEY, "/v", dll, "/t", "REG_SZ", "/d", value, "/f")

    def remove_key(self) -> None:
        self._reg("delete", EXPORTED_KEY, "/f")

    def _reg(self, *args: str) -> None:
        command = [str(self._wine.program), REG_EXE, *args]
        late = f"{self._wine.program} did not finish {REG_EXE} in {TIMEOUT_SECONDS} seconds"
        status, output = processes.run(command, self._wine.environment(), TIMEOUT_SECONDS, late)
        if status:
            said = " ".join(output.split()) or f"exit status {status}"
            raise SetupError(
                f"reg.exe {args[0]} failed under {self._wine.program} ({said}); "
                "close the prefix's programs and run the command again"
            )
