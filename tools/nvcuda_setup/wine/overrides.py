"""WINEDLLOVERRIDES, which outranks the override in the registry."""

from __future__ import annotations

import os
import re

PROTON_STUB = "While NVAPI is on, Proton forces its own nvcuda stub with nvcuda=b."
PROTON_REMEDY = (
    "Either set the game's launch options to PROTON_DISABLE_NVAPI=1 %command%, "
    "or also install into that Proton with --wine-build."
)


def rival_entry(dll: str) -> str | None:
    """The entry that keeps a prefix's own copy of that DLL from loading."""
    for entry in reversed(os.environ.get("WINEDLLOVERRIDES", "").lower().split(";")):  # the last one wins
        names, _, order = entry.partition("=")
        if {dll.lower(), f"{dll.lower()}.dll"} & set(re.split(r"[,\s]", names)):
            return None if order.strip().startswith("n") else entry
    return None
