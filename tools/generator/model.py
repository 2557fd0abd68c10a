"""C types and functions as the Windows x64 ABI lays them out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field


class GenerationError(Exception):
    pass


@dataclass(eq=False)
class Type:
    size: int = 0
    alignment: int = 1


@dataclass(eq=False)
class Scalar(Type):
    name: str = ""


@dataclass(eq=False)
class Enum(Type):
    name: str = ""
    values: dict[str, int] = field(default_factory=dict)


@dataclass(eq=False)
class Pointer(Type):
    target: Type = field(default_factory=Type)
    to_const: bool = False


@dataclass(eq=False)
class Array(Type):
    element: Type = field(default_factory=Type)


@dataclass(eq=False)
class Code(Type):
    """What a function pointer points to."""


@dataclass
class Member:
    name: str  # empty for an anonymous struct or union
    type: Type
    offset: int


@dataclass(eq=False)
class Record(Type):
    """A struct or union. One without members is opaque."""

    tag: str = ""
    members: list[Member] = field(default_factory=list)

    def fields(self, prefix: str = "", base: int = 0) -> Iterator[Member]:
        """Every member as offsetof() spells it, with those of unnamed inner types."""
        for member in self.members:
            if member.name:
                yield Member(prefix + member.name, member.type, base + member.offset)
            if isinstance(member.type, Record) and not member.type.tag:
                inner = f"{prefix}{member.name}." if member.name else prefix
                yield from member.type.fields(inner, base + member.offset)


@dataclass
class Parameter:
    name: str
    type: Type
    spelling: str  # the type as the header writes it

    @property
    def declaration(self) -> str:
        return self.spelling + ("" if self.spelling.endswith("*") else " ") + self.name

    @property
    def output(self) -> Type | None:
        """The type of the number or handle that the callee may store through this parameter."""
        if not isinstance(self.type, Pointer) or self.type.to_const:
            return None
        target = self.type.target
        is_number = isinstance(target, Scalar) and target.name not in ("void", "char")
        return target if is_number or isinstance(target, (Enum, Pointer)) else None


@dataclass
class Function:
    name: str
    parameters: list[Parameter]
    since: int = 0  # the CUDA version that introduced it

    @property
    def per_thread(self) -> bool:
        return self.name.endswith(("_ptds", "_ptsz"))

    @property
    def base_name(self) -> str:
        return re.sub(r"(_v\d+)?(_pt(ds|sz))?$", "", self.name)

    @property
    def revision(self) -> int:
        match = re.search(r"_v(\d+)", self.name)
        return int(match[1]) if match else 1

    @property
    def parameter_list(self) -> str:
        return ", ".join(parameter.declaration for parameter in self.parameters) or "void"


@dataclass
class Api:
    functions: list[Function]
    types: dict[str, Type]  # by typedef name
