"""What install and uninstall do for a prefix that Proton runs."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from ..launchers import discovery, steam
from ..launchers.games import umu_tools_dir
from ..proton import choice, tool
from ..wine.prefix import Prefix


def add_tool(prefix: Prefix, base: Path | None) -> Iterator[str]:
    if not base:
        cause = f"{prefix.last_proton} is gone" if prefix.last_proton else "none has run this prefix yet"
        yield (
            f"Under Proton, programs will still get Proton's stub nvcuda.dll: {cause}. "
            "Start the program once and run install again, or name its Proton with --proton."
        )
        return
    made = tool.make(prefix.launch.tools_dir or umu_tools_dir(), base, prefix.path)
    is_chosen = prefix.launch.proton and prefix.launch.proton.resolve() == made.resolve()
    if tool.umu_may_pick(made) and _only_steam_uses(made):
        made = tool.hide_from_umu(made)
        yield f"Renamed the tool's folder to {made.name}, which umu never picks. Restart Steam if it runs."
    for earlier in tool.used_by(prefix.path, discovery.all_tools_dirs()):
        if not earlier.samefile(made):
            tool.release(earlier, prefix.path)
    yield f"{tool.name_of(made)} is {base.name} with our DLLs in place of its stub; NVAPI and DLSS stay on."
    if not is_chosen:
        yield f"One step is left: {choice.step_to_choose(prefix, made)}."


def remove_tools(prefix: Prefix) -> Iterator[str]:
    for used in tool.used_by(prefix.path, discovery.all_tools_dirs()):
        base = tool.base_of(used)
        if base and tool.release(used, prefix.path):
            yield f"Removed {tool.name_of(used)}. If the program is set to use it, choose {base.name} again."
        elif not any(map(os.path.exists, others := tool.users(used))):
            yield (
                f"Kept {tool.name_of(used)} for {' and '.join(map(str, others))}, which may be on an "
                f"unplugged disk. If not needed any more, delete {used}."
            )


def _only_steam_uses(folder: Path) -> bool:
    """Whether the folder can be renamed: Steam finds a tool by its manifest, other launchers by its path."""
    known = list(discovery.launchers_prefixes(quiet=True))
    others = (prefix.launch.proton for prefix in known if prefix.launcher != steam.LAUNCHER)
    steams = {prefix.path for prefix in known if prefix.launcher == steam.LAUNCHER}
    is_named = any(proton and proton.resolve() == folder.resolve() for proton in others)
    return steams.issuperset(tool.users(folder)) and not is_named
