"""The variables and folders that a program will have when it starts."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import SetupError
from ..wine.paths import unix_path
from ..wine.prefix import Prefix
from .variables import windows_variables

DRIVER_VARIABLES = (
    "CUDA_CACHE_PATH",
    "CUDA_CACHE_MAXSIZE",
    "CUDA_CACHE_DISABLE",
    "CUDA_VISIBLE_DEVICES",
    "CUDA_FORCE_PTX_JIT",
)
TOOLKITS = "Program Files/NVIDIA GPU Computing Toolkit/CUDA/*/bin"


@dataclass(frozen=True)
class Environment:
    prefix: Prefix
    # The Unix environment, as nvcuda.dll hands it to the driver.
    variables: dict[str, str]
    # Where Windows looks for a DLL that is not beside the program.
    search_path: list[Path]

    def is_on(self, variable: str) -> bool:
        return self.variables.get(variable, "").strip() == "1"


def program_environment(prefix: Prefix) -> Environment:
    """The prefix need not exist."""
    environment = prefix.launch.applied_to(os.environ)
    for name in [name for name in environment if name.upper().startswith("CUDA_")]:
        environment[name.upper()] = environment.pop(name).partition("\r")[0]
    variables = windows_variables(prefix.path, environment)
    environment.update({name: variables[name] for name in DRIVER_VARIABLES if name in variables})
    if cache := environment.get("CUDA_CACHE_PATH"):
        # As convert_path() in the bridge's environment.c. Most launchers leave ~ for the bridge to expand.
        if re.match(r"~($|[/\\])", cache) and "HOME" in environment:
            cache = environment["HOME"] + cache[1:].replace("\\", "/")
        environment["CUDA_CACHE_PATH"] = cache if cache[:1] == "/" else str(unix_path(cache, prefix.path))

    folders = [
        prefix.system32,
        *sorted(prefix.drive_c.glob(TOOLKITS)),
        *prefix.drive_c.glob(f"{TOOLKITS}/x64"),
    ]
    for folder in filter(None, dict.fromkeys(variables.get("PATH", "").split(";"))):
        try:
            folders.append(unix_path(folder, prefix.path))
        except (SetupError, OSError):
            continue  # Windows also skips a PATH entry that it cannot resolve
    return Environment(prefix, environment, [folder for folder in folders if os.path.isdir(folder)])
