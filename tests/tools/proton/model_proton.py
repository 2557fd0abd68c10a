#!/usr/bin/env python3
"""A model of what a `proton` script does to NVIDIA's DLLs. Its file `version` says whose it is."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

proton, data = Path(sys.argv[0]).parent, Path(os.environ["STEAM_COMPAT_DATA_PATH"])
system32, libraries = data / "pfx/drive_c/windows/system32", proton / "files/lib/wine"
overrides = [os.environ.get("WINEDLLOVERRIDES", "")]
verb, *arguments = sys.argv[1:]

if verb != "runinprefix":
    (data / "config_info").write_text(f"10.0-100\n{proton}/files/share/fonts/\n{proton}/files/lib/\n")
    if "PROTON_DISABLE_NVAPI" not in os.environ:
        overrides += ["nvapi64=n", "nvcuda=b"]
    if "GE" in (proton / "version").read_text():
        for dll in ("nvcuda", "nvcuvid", "nvencodeapi64", "nvml", "nvoptix"):
            (system32 / f"{dll}.dll").unlink(missing_ok=True)
        if "PROTON_NVIDIA_LIBS" in os.environ and (libraries / "nvidia-libs").is_dir():
            for dll in ("nvcuda", "nvcuvid", "nvencodeapi64", "nvoptix"):
                shutil.copy(libraries / "nvidia-libs/other.dll", system32 / f"{dll}.dll")
                overrides.append(f"{dll}=n,b")
    if not (system32 / "nvcuda.dll").exists():
        shutil.copy(libraries / "x86_64-windows/nvcuda.dll", system32)

settings = {
    "WINEPREFIX": f"{data}/pfx/",
    "WINEDLLPATH": str(libraries),
    "WINEDLLOVERRIDES": ";".join(overrides),
}
command = [str(proton / "files/bin/wine"), *["winepath", "-w"] * (verb == "getcompatpath"), *arguments]
sys.exit(subprocess.call(command, env={**os.environ, **settings}))
