"""Lists the files of a program's folders, through links too."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .contents import PROGRAM_SUFFIXES
from .image_files import is_image_name

MAX_DEPTH = 256
# The links that Wine makes in each prefix: to the drives, and to the user's documents and the like.
WINES_LINKS = re.compile(
    r".*/(?:dosdevices|(?:drive_c|c:)/users/[^/]+(?:/AppData/Roaming/Microsoft/Windows)?)/[^/]+", re.DOTALL
)


@dataclass
class Walk:
    """Reads each folder once, however many links lead to it."""

    unreadable: list[tuple[Path, str]]
    unfollowed: list[Path]
    _seen: set[tuple[int, int]] = field(default_factory=set)

    def files_in(self, path: Path) -> Iterator[Path]:
        if path.is_file():
            yield path
        elif not path.is_dir():
            problem = "it is neither a file nor a folder" if path.exists() else "it does not exist"
            self.unreadable.append((path, problem))
        else:
            root = path.resolve()
            # Links are followed last, so that a folder inside the root is listed under its real name.
            links: deque[Path] = deque()
            yield from self._tree(path, links)
            while links:
                link = links.popleft()
                target = link.resolve()
                if file_id(target) in self._seen:
                    continue
                if os.path.ismount(target) or target in root.parents or target in link.parents:
                    self.unfollowed.append(link)
                else:
                    yield from self._tree(target, links)

    def _tree(self, top: Path, links: deque[Path]) -> Iterator[Path]:
        waiting, is_too_deep = [(top, 0)], False
        while waiting:
            folder, depth = waiting.pop()
            if depth > MAX_DEPTH:
                is_too_deep = True
                continue
            try:
                if (identity := file_id(folder)) in self._seen:
                    continue
                self._seen.add(identity)
                paths = sorted(folder.iterdir())
            except OSError as error:
                self.unreadable.append((folder, str(error.strerror)))
                continue
            folders = []
            for path in paths:
                if os.path.isfile(path):
                    yield path
                elif not os.path.isdir(path):
                    self._check_absent(path)
                elif not os.path.islink(path):
                    folders.append((path, depth + 1))
                elif not WINES_LINKS.fullmatch(str(path)):
                    links.append(path)
            waiting += reversed(folders)
        if is_too_deep:
            self.unreadable.append((top, f"it has folders nested more than {MAX_DEPTH} deep"))

    def _check_absent(self, path: Path) -> None:
        """Reports a dangling link, but only if it is named as a program or an image."""
        try:
            path.lstat()
            if path.suffix.lower() in PROGRAM_SUFFIXES or is_image_name(path):
                path.stat()
        except OSError as error:
            self.unreadable.append((path, str(error.strerror)))


def file_id(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
