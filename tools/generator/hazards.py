"""Finds what a function can reach that means something else on Linux than on Windows."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .model import Array, Code, Enum, Function, Pointer, Record, Scalar, Type

# A void pointer or an integer shows its meaning only in its name.
OS_HANDLE_NAME = re.compile(r"(?i)win32|handleTypes|^nvSci|sharedData$|^(fd|pid|tid|hGpu)$")
UNTYPED_HANDLE_NAME = re.compile(r"(?i)handle")
CODE_ADDRESS_NAME = re.compile(r"(?i)pfn|fptr|funcPtr|exportTable")
COM_INTERFACE = re.compile(r"I(D3D|Direct3D|DXGI)")
# An enumerator tells what an untyped value beside it holds.
OS_HANDLE_VALUE = re.compile(r"WIN32|_FD$|FILE_DESCRIPTOR|HANDLE_TYPES")
PATH_VALUE = re.compile(r"(?<!INVALID)_(FILE|PIPE|PATH)$")
# Any other string counts as a path.
PLAIN_STRINGS = {"name", "symbol", "pStr", "pciBusId", "logBuffer", "buffer"}


def walk(where: str, name: str, reached: Type, seen: set[Type]) -> Iterator[str]:
    if OS_HANDLE_NAME.search(name):
        yield f"an OS handle ({where})"
    elif isinstance(reached, Code) or CODE_ADDRESS_NAME.search(name):
        yield f"a function pointer ({where})"
    elif isinstance(reached, Scalar) and reached.name in ("long", "unsigned long", "wchar_t"):
        yield f"a {reached.name.removeprefix('unsigned ')}, whose size differs ({where})"
    elif isinstance(reached, Pointer):
        target = reached.target.name if isinstance(reached.target, Scalar) else ""
        if target == "char" and name not in PLAIN_STRINGS:
            yield f"a path ({where})"
        elif target == "void" and UNTYPED_HANDLE_NAME.search(name):
            yield f"an OS handle ({where})"
        yield from walk(where, name, reached.target, seen)
    elif isinstance(reached, Array):
        yield from walk(where, name, reached.element, seen)
    elif isinstance(reached, Enum):
        yield from (f"an OS handle ({value})" for value in reached.values if OS_HANDLE_VALUE.search(value))
        yield from (f"a path ({value})" for value in reached.values if PATH_VALUE.search(value))
    elif isinstance(reached, Record) and reached not in seen:
        seen.add(reached)
        if COM_INTERFACE.match(reached.tag):
            yield f"a Direct3D object ({where})"
        for member in reached.members:
            yield from walk(f"{where}.{member.name}".rstrip("."), member.name, member.type, seen)


def first_hazard(function: Function) -> str | None:
    found = (hazard for p in function.parameters for hazard in walk(p.name, p.name, p.type, set()))
    return next(found, None)
