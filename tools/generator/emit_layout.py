"""Assertions that both compilers lay out every type as the generator did, and so alike."""

from __future__ import annotations

from collections.abc import Iterator

from .model import Api, Array, Code, Enum, Pointer, Record, Type
from .source import c_file


def claims(name: str, defined: Type, seen: set[Type]) -> Iterator[str]:
    if not defined.size or (isinstance(defined, Pointer) and isinstance(defined.target, Code)):
        return
    yield from (f"sizeof({name}) == {defined.size}", f"_Alignof({name}) == {defined.alignment}")
    if defined in seen:
        return
    seen.add(defined)
    if isinstance(defined, Enum):
        yield from (f"(unsigned int){key} == {value % 2**32}u" for key, value in defined.values.items())
    elif isinstance(defined, Record):
        for member in defined.fields():
            value = f"(({name} *)0)->{member.name}"
            yield f"offsetof({name}, {member.name}) == {member.offset}"
            yield f"sizeof({value}) == {member.type.size}"
            yield from inner_claims(value, member.type, seen)
    else:
        yield from inner_claims(f"(*({name} *)0)", defined, seen)


def inner_claims(value: str, reached: Type, seen: set[Type]) -> Iterator[str]:
    """A struct with no name of its own can be spelled only through a value that leads to it."""
    if isinstance(reached, Array):
        yield from inner_claims(f"{value}[0]", reached.element, seen)
    elif isinstance(reached, Pointer):
        yield from inner_claims(f"{value}[0]", reached.target, seen)
    elif isinstance(reached, Record) and not reached.tag and reached not in seen:
        yield from claims(f"__typeof__({value})", reached, seen)


def assertions(api: Api) -> str:
    seen: set[Type] = set()
    lines = (
        f'_Static_assert({claim}, "layout of {name}");'
        for name, defined in api.types.items()
        for claim in claims(name, defined, seen)
    )
    return c_file(["<stddef.h>", "nvcuda/cuda_api.h"], lines)
