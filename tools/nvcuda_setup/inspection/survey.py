"""Finds the files with CUDA in them: in folders, and among the DLLs that a file would load."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..base import pe
from ..base.errors import SetupError
from . import libraries
from .contents import Contents, read_contents
from .environment import Environment
from .folders import Walk, file_id

# The folders in which install puts our DLLs.
INSTALLED = re.compile(
    r"/(?:drive_c|c:)/(?:windows(?:/|$)|Program Files/NVIDIA Corporation/NVSMI$)", re.IGNORECASE
)


@dataclass
class Survey:
    environment: Environment
    files: list[Contents] = field(default_factory=list)
    unreadable: list[tuple[Path, str]] = field(default_factory=list)
    # The files that were named or are in the named folders, by their names in lower case.
    given: dict[str, Path] = field(default_factory=dict)
    # Links to folders that hold far more than the program.
    unfollowed: list[Path] = field(default_factory=list)
    # The program's own copies of DLLs that we provide, by their names in lower case.
    bundled: dict[str, list[Path]] = field(default_factory=dict)
    # Each file that uses a DLL that we do not support, with that DLL.
    unsupported: list[tuple[Path, str]] = field(default_factory=list)
    _listings: dict[Path, dict[str, str]] = field(default_factory=dict)

    def _look_up(self, folder: Path, name: str) -> Path | None:
        if folder not in self._listings:
            names = os.listdir(folder) if os.access(folder, os.R_OK) else ()
            self._listings[folder] = {entry.lower(): entry for entry in names}
        entry = self._listings[folder].get(name.lower())
        return folder / entry if entry and os.path.isfile(folder / entry) else None

    def find_dll(self, name: str, importer: Path) -> Path | None:
        """Also looks among the given files, since a program may add their folders to its search path."""
        folders = [importer.parent, *(self.environment.search_path if libraries.is_nvidias(name) else [])]
        places = (self._look_up(folder, name) for folder in folders)
        return next(filter(None, places), self.given.get(name.lower()))

    def add(self, paths: Sequence[Path]) -> None:
        walk = Walk(self.unreadable, self.unfollowed)
        waiting = deque(file for path in paths for file in walk.files_in(path))
        self.given.update((path.name.lower(), path) for path in waiting)
        done, programs, copies = set(), [], []
        while waiting:
            path = waiting.popleft()
            # Matches the start of the name, so that a renamed nvcuda.dll.off is skipped too.
            if path.name.lower().startswith(tuple(libraries.OURS)):
                copies.append(path)
                continue  # such a DLL's images belong to the driver, not to the program
            try:
                if (identity := file_id(path)) in done:
                    continue
                done.add(identity)
                contents = read_contents(path)
            except (SetupError, OSError) as error:
                self.unreadable.append((path, str(error.strerror if isinstance(error, OSError) else error)))
                continue
            if not contents:
                continue
            if contents.has_cuda:
                self.files.append(contents)
            if contents.is_64_bit and path.suffix.lower() == ".exe":
                programs.append(path)
            self.unsupported += ((path, dll) for dll in contents.unsupported)
            for name in map(str.lower, [*contents.imports, *contents.named]):
                if name not in libraries.OURS and (found := self.find_dll(name, path)):
                    waiting.append(found)
        self._find_bundled(programs, copies)

    def _find_bundled(self, programs: Sequence[Path], copies: Sequence[Path]) -> None:
        """Wine looks beside the program before system32, and a program may add its other folders."""
        uses = [
            (contents.path, name)
            for contents in self.files
            for name in map(str.lower, [*contents.needs, *contents.named])
            if contents.is_64_bit and name in libraries.OURS
        ]
        wanted = sorted({"nvcuda.dll", *(name for _, name in uses)})
        uses += ((program, name) for program in programs for name in wanted)
        uses += ((copy, copy.name.lower()) for copy in copies if copy.name.lower() in wanted)
        for folder, name in dict.fromkeys((user.parent, name) for user, name in uses):
            copy = self._look_up(folder, name)
            if copy and not INSTALLED.search(str(folder)) and not pe.is_wine_builtin(copy):
                self.bundled.setdefault(name, []).append(copy)
