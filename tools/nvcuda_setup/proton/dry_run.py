"""A dry run of a Proton's own script, which shows how it would start a program."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ..base.errors import SetupError
from ..base.files import read_text
from ..wine.prefix import Prefix
from ..wine.runner import Wine, check_server


def dry_run(prefix: Prefix, proton: Path, time_limit: float) -> Wine:
    """It prepares the prefix as a launch does."""
    check_server(prefix, proton)
    environment = {
        "STEAM_COMPAT_CLIENT_INSTALL_PATH": "",
        **prefix.launch.applied_to(os.environ),
        "STEAM_COMPAT_DATA_PATH": str(prefix.compatdata),
    }
    with tempfile.TemporaryDirectory(prefix="nvcuda-doctor-") as scratch:
        answer, log = Path(scratch, "answer"), Path(scratch, "log")
        command: list[str | Path] = [
            sys.executable,
            "-B",
            Path(__file__).with_name("dry_run_script.py"),
            answer,
            proton / "proton",
        ]
        with log.open("wb") as out:
            try:
                subprocess.run(
                    command,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=out,
                    timeout=time_limit,
                )
            except subprocess.TimeoutExpired:
                raise SetupError(
                    f"{proton}/proton did not prepare the prefix in {time_limit:g} seconds"
                ) from None
        if not answer.exists():
            said = read_text(log).strip().rpartition("\n")[2] or "it started no Wine"
            raise SetupError(f"{proton}/proton cannot start a program: {said}")
        found = json.loads(answer.read_text())
    return Wine(Path(found["wine"]), prefix, found["environment"], proton)
