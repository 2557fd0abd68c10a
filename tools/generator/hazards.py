"""Finds what a function can reach that means something else on Linux than on Windows."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .model import Array, Code, Enum, Function, GenerationError, Pointer, Record, Scalar, Type
from .roles import BRIDGE_ROLES

# A void pointer or an integer shows its meaning only in its name.
OS_HANDLE_NAME = re.compile(r"(?i)win32|handleTypes|^nvSci|sharedData$|^(fd|pids?|tid|hGpu|completionEvent)$")
UNTYPED_HANDLE_NAME = re.compile(r"(?i)handle")
CODE_ADDRESS_NAME = re.compile(r"(?i)pfn|fptr|funcPtr|exportTable")
COM_INTERFACE = re.compile(r"I(D3D|Direct3D|DXGI)")
# An enumerator tells what an untyped value beside it holds.
OS_HANDLE_VALUE = re.compile(r"WIN32|_FD$|FILE_DESCRIPTOR|HANDLE_TYPES|Win32|FileDescriptor|HandleTypes")
PATH_VALUE = re.compile(r"(?<!INVALID)_(FILE|PIPE|PATH)$")


@dataclass
class Hazards:
    text: list[str]  # any string with another name counts as a path
    harmless: list[Type]
    unchecked: list[Type]

    def first(self, function: Function, converted: Mapping[int, str]) -> str | None:
        """The first hazard, if any. `converted` has the role of each converted parameter, by position."""
        found: list[str] = []
        for position, parameter in enumerate(function.parameters):
            reached, role = parameter.type, converted.get(position)
            if role == "longs" and isinstance(reached, Pointer):
                reached = reached.target
            elif role in BRIDGE_ROLES:
                continue
            found += self.walk(parameter.name, parameter.name, reached, set(self.harmless), copied=True)
        if result := function.result:
            found += self.walk(result.name, function.name, result.type, set(self.harmless), copied=True)
        return next(iter(found), None)

    def walk(self, where: str, name: str, reached: Type, seen: set[Type], copied: bool) -> Iterator[str]:
        """`copied` is true while the thunk copies the value, and so converts its longs."""
        if reached in seen:
            return
        if reached in self.unchecked:
            raise GenerationError(f"it reaches one of unused_types ({where})")
        if OS_HANDLE_NAME.search(name):
            yield f"an OS handle ({where})"
        elif isinstance(reached, Code) or CODE_ADDRESS_NAME.search(name):
            yield f"a function pointer ({where})"
        elif isinstance(reached, Scalar) and (reached.name == "wchar_t" or (reached.is_long and not copied)):
            yield f"a {reached.name.removeprefix('unsigned ')}, whose size differs ({where})"
        elif isinstance(reached, Pointer):
            target = reached.target.name if isinstance(reached.target, Scalar) else ""
            if target == "char" and name not in self.text:
                yield f"a path ({where})"
            elif target == "void" and UNTYPED_HANDLE_NAME.search(name):
                yield f"an OS handle ({where})"
            yield from self.walk(where, name, reached.target, seen, copied=False)
        elif isinstance(reached, Array):
            yield from self.walk(where, name, reached.element, seen, copied)
        elif isinstance(reached, Enum):
            yield from (f"an OS handle ({key})" for key in reached.values if OS_HANDLE_VALUE.search(key))
            yield from (f"a path ({key})" for key in reached.values if PATH_VALUE.search(key))
        elif isinstance(reached, Record):
            if not copied:  # only a pointer can lead back to this struct
                seen.add(reached)
            if COM_INTERFACE.match(reached.tag):
                yield f"a Direct3D object ({where})"
            for member in reached.members:
                inner = f"{where}.{member.name}".rstrip(".")
                yield from self.walk(inner, member.name, member.type, seen, copied and not reached.is_union)
