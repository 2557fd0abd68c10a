"""Prints text that came from files and from the environment."""

from __future__ import annotations

import sys


def printable(text: str) -> str:
    """Spells out control characters, so that they cannot act."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def complain(message: str) -> None:
    print(f"nvcuda-setup: {printable(message)}", file=sys.stderr)
