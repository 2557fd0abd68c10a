"""Where Linux's loader looks for a library."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path


def places(soname: str) -> Iterator[Path]:
    if search_path := os.environ.get("LD_LIBRARY_PATH"):
        yield from (Path(folder, soname) for folder in re.split("[:;]", search_path))
    if ldconfig := shutil.which("ldconfig", path="/sbin:/usr/sbin:/usr/bin"):
        cache = os.fsdecode(subprocess.run([ldconfig, "-p"], capture_output=True).stdout)
        yield from map(Path, re.findall(rf"\t{re.escape(soname)} \(.*x86-64.*\) => (.*)", cache))
