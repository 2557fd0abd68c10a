"""The DLLs' debug options, as environment variables. None of them may change a test's observations."""

from __future__ import annotations

import argparse
import contextlib
import tempfile
from collections.abc import Iterator

from .hosts import DEFAULT_CHANNELS

ALL = "all"
FOLDER = "{folder}"
DEBUG_OPTIONS = {
    "warn": {"WINEDEBUG": f"{DEFAULT_CHANNELS},warn+nvcuda"},
    "trace": {"WINEDEBUG": "-all,+nvcuda"},
    "stats": {"NVCUDA_STATS": FOLDER},
    "timeline": {"NVCUDA_TIMELINE": FOLDER},
    "check": {"NVCUDA_CHECK": "1"},
    "save": {"NVCUDA_SAVE_TEMPS": FOLDER},
    "jit": {"NVCUDA_JIT": "-O4"},
}
DEBUG_OPTIONS[ALL] = {name: value for settings in DEBUG_OPTIONS.values() for name, value in settings.items()}


@contextlib.contextmanager
def debug_settings(option: str | None) -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory(prefix="nvcuda-debug-") as folder:
        yield {
            name: value.format(folder=folder)
            for name, value in (DEBUG_OPTIONS[option] if option else {}).items()
        }


def parse_debug_options(text: str) -> list[str]:
    options = {"each": list(DEBUG_OPTIONS), "none": []}.get(text, text.split(","))
    if not set(options) <= set(DEBUG_OPTIONS):
        raise argparse.ArgumentTypeError(f"choose each, none, or from {', '.join(DEBUG_OPTIONS)}")
    return options
