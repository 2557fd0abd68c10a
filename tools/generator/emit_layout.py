"""Static assertions that the Windows and Linux compilers lay out every type as the generator did."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .model import Api, Array, Code, Enum, Pointer, Record, Type, holds_long
from .source import c_file


def parts(whole: Type) -> Iterator[Type]:
    yield whole
    if isinstance(whole, Array):
        yield from parts(whole.element)
    for member in whole.members if isinstance(whole, Record) else ():
        yield from parts(member.type)


class Assertions:
    """Yields each condition with a flag: True if it must hold on Linux as well as on Windows."""

    def __init__(self, converted: Iterable[Type], accepted: Iterable[Type]) -> None:
        self.converted = {part for whole in converted for part in parts(whole) if holds_long(part)}
        self.accepted = set(accepted)
        self.seen: set[Type] = set()

    def about(self, name: str, defined: Type) -> Iterator[tuple[str, bool]]:
        if not defined.size or (isinstance(defined, Pointer) and isinstance(defined.target, Code)):
            return
        alike = defined not in self.converted
        yield f"sizeof({name}) == {defined.size}", alike
        yield f"_Alignof({name}) == {defined.alignment}", alike
        if defined in self.seen:
            return
        self.seen.add(defined)
        if isinstance(defined, Enum):
            for key, number in defined.values.items():
                yield f"(unsigned int){key} == {number % 2**32}u", True
        elif isinstance(defined, Record):
            for member in defined.fields():
                value = f"(({name} *)0)->{member.name}"
                may_grow = holds_long(member.type) and (not alike or defined in self.accepted)
                yield f"offsetof({name}, {member.name}) == {member.offset}", alike
                yield f"sizeof({value}) == {member.type.size}", not may_grow
                yield from self.inside(value, member.type)
        else:
            yield from self.inside(f"(*({name} *)0)", defined)

    def inside(self, value: str, reached: Type) -> Iterator[tuple[str, bool]]:
        """A struct with no name of its own can be spelled only through a value that leads to it."""
        if isinstance(reached, Array):
            yield from self.inside(f"{value}[0]", reached.element)
        elif isinstance(reached, Pointer):
            yield from self.inside(f"{value}[0]", reached.target)
        elif isinstance(reached, Record) and not reached.tag and reached not in self.seen:
            yield from self.about(f"__typeof__({value})", reached)


def assertions(header: str, api: Api, converted: Iterable[Type] = (), accepted: Iterable[Type] = ()) -> str:
    """A converted type is checked only on Windows. In an accepted type, a long may be larger on Linux."""
    claims = Assertions(converted, accepted)
    lines: dict[bool, list[str]] = {True: [], False: []}
    for name, defined in api.types.items():
        for claim, on_both in claims.about(name, defined):
            lines[on_both].append(f'_Static_assert({claim}, "layout of {name}");')
    return c_file(["<stddef.h>", header], [*lines[True], "#ifdef _WIN32", *lines[False], "#endif"])
