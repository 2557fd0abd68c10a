"""dry_run_script.py FILE SCRIPT: lets a `proton` script prepare its prefix as for a launch, and writes
to FILE the Wine and the environment that it would then start a program with."""

from __future__ import annotations

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path
from typing import Any

OUTPUT, SCRIPT = sys.argv[1:]


class Popen(subprocess.Popen):  # type: ignore[type-arg]
    def __init__(self, command: Any, *args: Any, **options: Any) -> None:
        if "winepath" not in command:
            super().__init__(command, *args, **options)
            return
        Path(OUTPUT).write_text(json.dumps({"wine": command[0], "environment": options["env"]}))
        os._exit(0)


subprocess.Popen = Popen  # type: ignore[misc, assignment]
# Of the script's verbs that prepare the prefix, only getcompatpath needs no Steam client.
sys.argv, sys.path[0] = [SCRIPT, "getcompatpath", "/"], os.path.dirname(SCRIPT)
runpy.run_path(SCRIPT, run_name="__main__")
