"""Prints text that came from files and from the environment."""

from __future__ import annotations

import sys


def printable(text: str) -> str:
    """Escapes control characters, so that the terminal does not act on them."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


def complain(message: str) -> None:
    print(f"nvcuda-setup: {printable(message)}", file=sys.stderr)
