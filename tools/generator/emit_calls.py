"""What both sides share: call numbers and argument blocks."""

from __future__ import annotations

from .policy import Export
from .source import braced, c_header


def calls_header(exports: list[Export]) -> str:
    ids = ["call_private_slot,", *(f"call_{export.name}," for export in exports), "call_count"]
    lines = braced("enum call_id", ids, "};")
    for export in exports:
        if export.leader is export.function:
            members = [f"{parameter.declaration};" for parameter in export.function.parameters]
            lines += braced(export.block, ["struct call call;", *members], "};")
    return c_header(["nvcuda/call.h"], lines)


def interface_header(identity: str) -> str:
    return c_header([], [f'#define NVCUDA_INTERFACE "{identity}"'])
