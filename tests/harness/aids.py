"""The debugging aids, as settings for a run whose observations they must not change."""

from __future__ import annotations

import argparse
import contextlib
import tempfile
from collections.abc import Iterator

from .hosts import DEFAULT_CHANNELS

ALL = "all"
FOLDER = "{folder}"
AIDS = {
    "warn": {"WINEDEBUG": f"{DEFAULT_CHANNELS},warn+nvcuda"},
    "trace": {"WINEDEBUG": "-all,+nvcuda"},
    "stats": {"NVCUDA_STATS": FOLDER},
    "timeline": {"NVCUDA_TIMELINE": FOLDER},
    "check": {"NVCUDA_CHECK": "1"},
    "save": {"NVCUDA_SAVE_TEMPS": FOLDER},
    "jit": {"NVCUDA_JIT": "-O4"},
}
AIDS[ALL] = {name: value for settings in AIDS.values() for name, value in settings.items()}


@contextlib.contextmanager
def aid_settings(aid: str | None) -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory(prefix="nvcuda-aid-") as folder:
        yield {name: value.format(folder=folder) for name, value in (AIDS[aid] if aid else {}).items()}


def parse_aids(text: str) -> list[str]:
    aids = list(AIDS) if text == "each" else text.split(",")
    if not set(aids) <= set(AIDS):
        raise argparse.ArgumentTypeError(f"choose each, or from {', '.join(AIDS)}")
    return aids


def add_aids_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--aids",
        type=parse_aids,
        default=[],
        metavar="NAME,...",
        help="run again with each of these on; 'all' has them on together, and 'each' names every choice",
    )
