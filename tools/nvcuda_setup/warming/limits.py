"""The CPUs and memory that this job may use."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

# The rest is for the estimates' errors, and for whatever else the job runs.
SHARE_OF_MEMORY = 0.8


class Limits(NamedTuple):
    cpus: int
    memory: int


def _numbers(path: Path, pattern: str = r"\A(\d+)") -> list[int]:
    """Empty if the file is absent, or says "max" or -1."""
    found = re.search(pattern, path.read_text(), re.MULTILINE) if os.access(path, os.R_OK) else None
    return [int(number) for number in found.groups()] if found else []


def _cgroups(root: Path) -> Iterator[Path]:
    """Those of this process, of both versions, with their ancestors. A container sees only some of them."""
    memberships = root / "proc/self/cgroup"
    for line in memberships.read_text().splitlines() if memberships.exists() else []:
        _, controllers, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        yield from (root / "sys/fs/cgroup" / controllers / part for part in [group, *group.parents])


def find_limits(environment: Mapping[str, str] = os.environ, root: Path = Path("/")) -> Limits:
    cpus = [len(os.sched_getaffinity(0))]
    memory = [kib << 10 for kib in _numbers(root / "proc/meminfo", r"^MemAvailable: +(\d+)")]
    for group in _cgroups(root):
        quota = _numbers(group / "cpu.max", r"(\d+) (\d+)") or (
            _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        )
        cpus += [quota[0] // quota[1]] if len(quota) == 2 else []
        used = sum(_numbers(group / "memory.stat", r"^(?:anon|total_rss) (\d+)"))
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            memory += [limit - used for limit in _numbers(group / name)]

    # Slurm may enforce nothing.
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
