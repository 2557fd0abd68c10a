"""The CPUs and memory that this job may use."""

from __future__ import annotations

import ctypes
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..install.stage import c_library

VISITOR = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_uint64, ctypes.c_void_p)
# The rest of the memory covers errors in the estimates, and whatever else the job runs.
SHARE_OF_MEMORY = 0.8


class Limits(NamedTuple):
    cpus: int
    memory: int


def _numbers(path: Path, pattern: str = r"\A(\d+)") -> list[int]:
    """Empty if the file is absent, or says "max" or -1."""
    found = re.search(pattern, path.read_text(), re.MULTILINE) if os.access(path, os.R_OK) else None
    return [int(number) for number in found.groups()] if found else []


def _cgroups(root: Path, controller: bytes) -> list[tuple[Path, int]]:
    """The folder and memory limit of this process's cgroups and their ancestors, from memory_limit.c."""
    found = []
    visitor = VISITOR(lambda folder, limit, _: found.append((Path(os.fsdecode(folder)), limit)))
    c_library().visit_cgroups(os.fsencode(root), controller, visitor, None)
    return found


def find_limits(environment: Mapping[str, str] = os.environ, root: Path = Path("/")) -> Limits:
    cpus = [len(os.sched_getaffinity(0))]
    memory = [kib << 10 for kib in _numbers(root / "proc/meminfo", r"^MemAvailable: +(\d+)")]
    for group, _ in _cgroups(root, b"cpu"):
        quota = _numbers(group / "cpu.max", r"(\d+) (\d+)") or (
            _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        )
        cpus += [quota[0] // quota[1]] if len(quota) == 2 else []
    for group, limit in _cgroups(root, b"memory"):
        memory.append(limit - sum(_numbers(group / "memory.stat", r"^(?:anon|total_rss) (\d+)")))

    # Slurm may grant CPUs and memory without enforcing them through cgroups.
    slurm = {
        name: int(text)
        for name, text in environment.items()
        if name.startswith("SLURM_") and text.isdecimal() and int(text)
    }
    if granted := slurm.get("SLURM_CPUS_PER_TASK", slurm.get("SLURM_CPUS_ON_NODE")):
        cpus.append(granted)
    if mib := slurm.get("SLURM_MEM_PER_NODE", slurm.get("SLURM_MEM_PER_CPU", 0) * (granted or 1)):
        memory.append(mib << 20)
    return Limits(max(1, min(cpus)), int(min(memory) * SHARE_OF_MEMORY))
