"""Assertions that both compilers lay out every type as the generator did, and so alike."""

from __future__ import annotations

from .model import Api, Enum, Record, Type
from .source import c_file


def assertions(api: Api) -> str:
    claims = []
    seen: set[Type] = set()
    for name, defined in api.types.items():
        if not defined.size or not name.startswith(("CU", "cu")):
            continue
        claims += [f"sizeof({name}) == {defined.size}", f"_Alignof({name}) == {defined.alignment}"]
        if isinstance(defined, Record) and defined not in seen:
            for member in defined.fields():
                claims.append(f"offsetof({name}, {member.name}) == {member.offset}")
                claims.append(f"sizeof((({name} *)0)->{member.name}) == {member.type.size}")
        if isinstance(defined, Enum) and defined not in seen:
            claims += [f"(unsigned int){key} == {value % 2**32}u" for key, value in defined.values.items()]
        seen.add(defined)
    return c_file(["<stddef.h>", "nvcuda/cuda_api.h"], (f'_Static_assert({c}, "layout");' for c in claims))
