"""A dry run of a Proton's own script, which shows how it would start a program."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from pathlib import Path

from ..base.errors import SetupError
from ..base.processes import run
from ..wine.prefix import Prefix
from ..wine.runner import Wine, check_server


def dry_run(prefix: Prefix, proton: Path, time_limit: float) -> Wine:
    """Returns the Wine and environment of a launch. Proton updates the prefix, as at a real launch."""
    check_server(prefix, proton)
    environment = {
        "STEAM_COMPAT_CLIENT_INSTALL_PATH": "",
        **prefix.launch.applied_to(os.environ),
        "STEAM_COMPAT_DATA_PATH": str(prefix.compatdata),
    }
    with tempfile.TemporaryDirectory(prefix="nvcuda-doctor-") as scratch:
        answer, script = Path(scratch, "answer"), Path(__file__).with_name("dry_run_script.py")
        command = [sys.executable, "-B", str(script), str(answer), str(proton / "proton")]
        late = f"{proton}/proton did not prepare the prefix in {time_limit:g} seconds"
        _, output = run(command, environment, time_limit, late)
        if not answer.exists():
            said = output.rpartition("\n")[2] or "it started no Wine"
            raise SetupError(f"{proton}/proton cannot start a program: {said}")
        found = json.loads(answer.read_text())
    return Wine(Path(found["wine"]), prefix, found["environment"], proton)
