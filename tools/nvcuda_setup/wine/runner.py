"""Chooses a Wine that can run a prefix without changing it, and runs it."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import SetupError
from ..base.files import read_text
from .build import wine_inf
from .prefix import Prefix
from .server import find_server

RUN_SECONDS = 60


@dataclass(frozen=True)
class Wine:
    program: Path
    prefix: Prefix

    def environment(self, extra: Mapping[str, str] | None = None) -> dict[str, str]:
        environment = {**os.environ, "WINEPREFIX": str(self.prefix.path), "WINEDEBUG": "-all"}
        for name in ("WINEARCH", "WINELOADER", "WINESERVER"):  # they may be meant for another Wine
            environment.pop(name, None)
        return {**environment, **(extra or {})}

    def run(self, *args: str) -> subprocess.CompletedProcess[str]:
        command = [str(self.program), *args]
        # Files, since Wine's services would inherit a pipe and hold it open.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            try:
                status = subprocess.call(
                    command,
                    env=self.environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                    timeout=RUN_SECONDS,
                )
            except subprocess.TimeoutExpired:
                raise SetupError(
                    f"{self.program} did not finish {args[0]} in {RUN_SECONDS} seconds"
                ) from None
            out.seek(0)
            err.seek(0)
            stdout, stderr = (file.read().decode(errors="replace") for file in (out, err))
        return subprocess.CompletedProcess(command, status, stdout, stderr)


def safe_wine(prefix: Prefix, requested: Path | None = None) -> Wine:
    """A Wine that would neither update the prefix nor clash with its server. Else SetupError says why."""
    server = find_server(prefix.path)
    if server and not server.program:
        raise SetupError("its wineserver cannot be reached from here, as in a Flatpak or a container")
    server_program = server.program if server else None
    objections = []
    for program in [requested] if requested else _candidates(prefix, server_program):
        objection = _objection(program, prefix, server_program)
        if not objection:
            return Wine(program, prefix)
        objections.append(f"{program} {objection}")
    reason = objections[0] if objections else "no Wine was found"
    raise SetupError(f"{reason}; name the prefix's own Wine with --wine")


def _candidates(prefix: Prefix, server: Path | None) -> Iterator[Path]:
    names = [prefix.launcher_wine, os.environ.get("WINE"), "wine", "wine64"]
    if server:
        names += [server.with_name("wine"), server.with_name("wine64")]
    for name in filter(None, names):
        if found := shutil.which(name):
            yield Path(found).absolute()


def _objection(program: Path, prefix: Prefix, server: Path | None) -> str | None:
    inf = wine_inf(program)
    if not inf:
        return "might update the prefix (its wine.inf was not found)"
    # Wine updates a prefix whose stamp differs from the time of its wine.inf, even to an older version.
    stamp_file = prefix.path / ".update-timestamp"
    stamp = read_text(stamp_file).strip() if stamp_file.is_file() else ""
    if not stamp.startswith("disable") and stamp != str(int(inf.stat().st_mtime)):
        return "would update the prefix"
    if server and wine_inf(server) != inf:
        return f"does not belong to the running {server}"
    return None
