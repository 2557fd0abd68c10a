"""Changes a prefix for the length of a test."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def replaced(path: Path, content: bytes | None) -> Iterator[None]:
    """Gives the file that content, or removes it for None."""
    kept = path.with_name(f"{path.name}.kept")
    if path.exists():
        os.rename(path, kept)
    try:
        if content is not None:
            path.write_bytes(content)
        yield
    finally:
        path.unlink(missing_ok=True)
        if kept.exists():
            os.rename(kept, path)
