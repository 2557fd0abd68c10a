"""Valve's KeyValues, as text and as binary. Keys are lowered, since Steam ignores their case.

PyPI's vdf reads one key a line and silently drops the rest of the line, which Steam does not.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

TOKEN = re.compile(r'\s+|//.*|\[[^\]\n]*\]|"([^"\\]*(?:\\[\s\S][^"\\]*)*)"|([{}"])|([^\s{}"]+)')
ESCAPE = re.compile(r'\\([\\"])')
# A type byte, a key and a value. Types 2, 3, 4 and 6 have four bytes, and types 7 and 10 have eight.
BINARY_ENTRY = re.compile(
    rb"(?P<end>\x08)|\x00([^\0]*)\0|\x01([^\0]*)\0(?P<text>[^\0]*)\0"
    rb"|[\x02-\x04\x06]([^\0]*)\0(?P<short>.{4})|[\x07\x0a]([^\0]*)\0(?P<long>.{8})",
    re.DOTALL,
)


def parse_text(text: str) -> dict[str, object]:
    return _text_section(TOKEN.finditer(text), None)


def parse_binary(content: bytes) -> dict[str, object]:
    """Numbers are read as unsigned."""
    return _binary_section(content, 0)[0] if content else {}


def _text_section(tokens: Iterator[re.Match[str]], end: str | None) -> dict[str, object]:
    section: dict[str, object] = {}
    key = None
    for quoted, mark, word in (token.groups("") for token in tokens if token.lastindex):
        text = ESCAPE.sub(r"\1", quoted) if "\\" in quoted else word or quoted
        if mark == end and key is None:
            return section
        if mark and (mark != "{" or key is None):
            raise ValueError(f"it has a stray {mark}")
        if key is None:
            key = text.lower()
        else:
            section[key], key = _text_section(tokens, "}") if mark else text, None
    if end or key is not None:
        raise ValueError("it is cut short")
    return section


def _binary_section(content: bytes, offset: int) -> tuple[dict[str, object], int]:
    section: dict[str, object] = {}
    while entry := BINARY_ENTRY.match(content, offset):
        offset = entry.end()
        if entry["end"]:
            return section, offset
        name, *value = (group for group in entry.groups() if group is not None)
        key = os.fsdecode(name).lower()
        if not value:
            section[key], offset = _binary_section(content, offset)
        elif entry.lastgroup == "text":
            section[key] = value[0].decode(errors="surrogateescape")
        else:
            section[key] = int.from_bytes(value[0], "little")
    raise ValueError(f"it is damaged or cut short at byte {offset}")
