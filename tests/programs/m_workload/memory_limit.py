"""How much host memory this job may use, worked out apart from the DLL so that it can check the DLL."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path


def cgroup_limits() -> Iterator[int]:
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers:
            mount, name = "/sys/fs/cgroup", "memory.max"
        elif "memory" in controllers.split(","):
            mount, name = "/sys/fs/cgroup/memory", "memory.limit_in_bytes"
        else:
            continue
        for folder in (Path(group), *Path(group).parents):
            path = Path(f"{mount}/{folder}/{name}")
            if path.exists() and (text := path.read_text().strip()).isdigit():
                yield int(text)


def memory_limit() -> int:
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE"), *cgroup_limits()])
