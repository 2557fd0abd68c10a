"""What install and uninstall do for a prefix that Proton runs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from ..launchers import discovery
from ..launchers.games import umu_shelf
from ..proton import choice, tool
from ..wine.prefix import Prefix


def spare_copies(contents: Mapping[str, bytes]) -> dict[str, bytes]:
    return {
        tool.spare_name(name): data
        for name, data in contents.items()
        if name.endswith(".dll") and "/" not in name
    }


def add_tool(prefix: Prefix, base: Path | None) -> Iterator[str]:
    if not base:
        cause = f"{prefix.last_proton} is gone" if prefix.last_proton else "none has run this prefix yet"
        yield (
            f"Under Proton, programs will still get its stub: {cause}. "
            "Start the program once and run install again, or name its Proton with --proton."
        )
        return
    made = tool.make(prefix.launch.shelf or umu_shelf(), base, prefix.path)
    for earlier in tool.used_by(prefix.path, discovery.all_shelves()):
        if not earlier.samefile(made):
            tool.release(earlier, prefix.path)
    yield f"{made.name} is {base.name} with our DLLs in place of its stub; NVAPI and DLSS stay on."
    if not (prefix.launch.proton and prefix.launch.proton.resolve() == made.resolve()):
        yield f"One step is left: {choice.step_to_choose(prefix, made)}."


def remove_tools(prefix: Prefix) -> Iterator[str]:
    for used in tool.used_by(prefix.path, discovery.all_shelves()):
        base = tool.base_of(used)
        if base and tool.release(used, prefix.path):
            yield f"Removed {used.name}. If the program is set to use it, choose {base.name} again."
