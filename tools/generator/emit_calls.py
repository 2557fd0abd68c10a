"""What both sides share: call numbers and argument blocks."""

from __future__ import annotations

from .library import Library
from .model import Parameter, holds_long
from .source import braced, c_header


def member(value: Parameter) -> str:
    if holds_long(value.type):
        return f"WINDOWS_FORM({value.spelling}, {value.type.size}, {value.type.alignment}) {value.name};"
    return f"{value.declaration};"


def calls_header(library: Library) -> str:
    ids = [f"call_private_slot = {library.first_id},", *(f"call_{e.name}," for e in library.exports)]
    lines = braced("enum call_id", ids, "};")
    for export in library.exports:
        if export.leader is export.function:
            lines += braced(export.block, ["struct call call;", *map(member, export.function.values)], "};")
    return c_header(["unixlib.h", *library.headers], lines)
