"""What Linux shows of NVIDIA's kernel module and its device files."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..base.files import read_text


@dataclass(frozen=True)
class KernelDriver:
    version: str | None
    missing_devices: list[str]
    denied_devices: list[str]


def inspect_kernel_driver(root: Path = Path("/")) -> KernelDriver:
    version_file, dev = root / "proc/driver/nvidia/version", root / "dev"
    text = read_text(version_file) if os.access(version_file, os.R_OK) else ""
    version = re.search(r"^NVRM version:.*? (\d{3,}(?:\.\d+)+)\s", text, re.MULTILINE)
    missing, denied = [], []
    # One usable GPU device is enough: a cluster denies a job the GPUs of other jobs.
    for pattern in ("nvidiactl", "nvidia-uvm", "nvidia[0-9]*"):
        devices = sorted(dev.glob(pattern))
        if not devices:
            missing.append(f"/dev/{pattern.replace('[0-9]*', 'N')}")
        elif not any(os.access(device, os.R_OK | os.W_OK) for device in devices):
            denied += [f"/dev/{device.name}" for device in devices]
    return KernelDriver(version[1] if version else None, missing, denied)
