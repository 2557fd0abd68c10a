"""What install does about a launcher that deletes or replaces our DLLs, where no tool puts them back."""

from __future__ import annotations

from collections.abc import Mapping

from ..wine.prefix import Prefix


def further_copies(prefix: Prefix, contents: Mapping[str, bytes]) -> dict[str, bytes]:
    """A DLL that system32 lacks is looked for in the folder above it."""
    deleted = () if prefix.is_for_proton else prefix.launch.deleted_dlls
    return {f"C:/windows/{name}": contents[name] for name in deleted if name in contents}


def warnings(prefix: Prefix) -> list[str]:
    return [] if prefix.is_for_proton else list(prefix.launch.warnings)
