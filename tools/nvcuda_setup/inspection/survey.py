"""Finds the files with CUDA in them: in folders, and among the DLLs that a file would load."""

from __future__ import annotations

import functools
import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..base.errors import SetupError
from . import libraries
from .contents import Contents, read_contents
from .surroundings import Surroundings


@functools.lru_cache(maxsize=64)
def _listing(folder: Path) -> dict[str, Path]:
    """Its files, by their names in lower case."""
    paths = folder.iterdir() if os.access(folder, os.R_OK) else ()
    return {path.name.lower(): path for path in paths if os.path.isfile(path)}


@dataclass
class Survey:
    surroundings: Surroundings
    files: list[Contents] = field(default_factory=list)
    unreadable: list[tuple[Path, str]] = field(default_factory=list)
    # The files that were named or are in the named folders, by their names in lower case.
    given: dict[str, Path] = field(default_factory=dict)

    def find_dll(self, name: str, importer: Path) -> Path | None:
        """Among the given files too, since a program may add their folders to its search."""
        folders = [importer.parent, *(self.surroundings.search_path if libraries.is_nvidias(name) else [])]
        places = (_listing(folder).get(name.lower()) for folder in folders)
        return next(filter(None, places), self.given.get(name.lower()))

    def _add_unreadable(self, error: OSError) -> None:
        self.unreadable.append((Path(error.filename), str(error.strerror)))

    def _files_in(self, path: Path) -> Iterator[Path]:
        if path.is_dir():
            # Links to folders are not followed: those of a prefix lead to the whole disk.
            for folder, folders, names in os.walk(path, onerror=self._add_unreadable):
                folders.sort()
                yield from filter(os.path.isfile, (Path(folder, name) for name in sorted(names)))
        elif path.is_file():
            yield path
        else:
            self.unreadable.append(
                (path, "it is no file or folder" if path.exists() else "it does not exist")
            )

    def add(self, paths: Sequence[Path]) -> None:
        waiting = deque(file for path in paths for file in self._files_in(path))
        self.given.update((path.name.lower(), path) for path in waiting)
        done = set()
        while waiting:
            path = waiting.popleft()
            try:
                status = path.stat()
                if (identity := (status.st_dev, status.st_ino)) in done:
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
            for name in map(str.lower, [*contents.imports, *contents.named]):
                if name not in libraries.OURS and (found := self.find_dll(name, path)):
                    waiting.append(found)
