"""What install does about a launcher that deletes or replaces our DLLs, where no tool puts them back."""

from __future__ import annotations

from collections.abc import Mapping

from ..install.record import WINDOWS
from ..wine.prefix import Prefix


def further_copies(prefix: Prefix, contents: Mapping[str, bytes]) -> dict[str, bytes]:
    """Wine looks in C:/windows for a DLL that system32 lacks."""
    deleted = () if prefix.is_for_proton else prefix.launch.deleted_dlls
    return {WINDOWS + name: contents[name] for name in deleted if name in contents}


def warnings(prefix: Prefix) -> list[str]:
    return [] if prefix.is_for_proton else list(prefix.launch.warnings)
