"""Changes a prefix for the length of a test."""

import contextlib
import os


@contextlib.contextmanager
def replaced(path, content):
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
