"""What a prefix has installed."""

from __future__ import annotations

import os

from ..base.errors import SetupError
from ..base.files import any_case
from ..wine.prefix import Prefix
from . import cuda13, installation, record


def describe(prefix: Prefix) -> str:
    """One line on what the prefix has installed. Runs no Wine."""
    try:
        prefix.check()
        state = record.load(prefix.system32)
        changed = installation.changed_files(prefix.system32, state) if state else []
    except (SetupError, OSError) as error:
        return f"unusable: {error}"
    if not state:
        has_other = os.path.lexists(any_case(prefix.system32, "nvcuda.dll"))
        return "not installed; has another nvcuda.dll" if has_other else "not installed"
    installed = f"wine-nvcuda {state.version}"
    if not state.complete:
        return f"{installed}, interrupted; run install or uninstall again"
    if changed := [name for name in changed if not _has_fallback(prefix, name, state.files.keys() - changed)]:
        advice = "run the doctor" if prefix.is_for_proton else "run install again"
        if not prefix.is_for_proton and any(name in prefix.launch.deleted_dlls for name in changed):
            advice = " ".join(prefix.launch.warnings) or advice
        return f"{installed}, but {' and '.join(changed)} changed since; {advice}"
    return f"{installed} with {cuda13.HYBRID_DLL}" if cuda13.has_nvidias_dll(prefix.system32) else installed


def _has_fallback(prefix: Prefix, name: str, intact: set[str]) -> bool:
    """Whether the DLL is gone from system32, so that Wine loads our copy in the folder above."""
    return f"{record.WINDOWS}{name}" in intact and not os.path.lexists(any_case(prefix.system32, name))
