"""This machine's driver and GPUs."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

DRIVER_PROCESS = [
    *(sys.executable, "-I", "-S", "-B", "-c"),
    f"import sys; sys.path.append(sys.argv[1]); from {__package__}.driver_script import main; main()",
    str(Path(__file__).parents[2]),
]
TIMEOUT_SECONDS = 120


class Gpu(NamedTuple):
    name: str
    architecture: int
    # The value of CUDA_VISIBLE_DEVICES that selects only this GPU.
    selector: str

    def __str__(self) -> str:
        return f"{self.name} (sm_{self.architecture})"


class Machine(NamedTuple):
    version: int = 0
    # One GPU of each model.
    gpus: tuple[Gpu, ...] = ()
    # Why there is no GPU.
    problem: str | None = None


def ask_driver(environment: Mapping[str, str]) -> Machine:
    try:
        run = subprocess.run(
            DRIVER_PROCESS, env=environment, input=b"", capture_output=True, timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        return Machine(problem="the driver hangs")
    reply = json.loads(run.stdout or '{"error": "the driver crashes"}')
    if "error" in reply:
        return Machine(problem=reply["error"])
    visible = environment.get("CUDA_VISIBLE_DEVICES")
    selectors = visible.split(",") if visible else map(str, range(len(reply["gpus"])))
    kinds: dict[tuple[str, int], Gpu] = {}
    for (name, architecture), selector in zip(reply["gpus"], selectors):
        kinds.setdefault((name, architecture), Gpu(name, architecture, selector))
    return Machine(reply["version"], tuple(kinds.values()))
