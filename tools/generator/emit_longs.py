"""Unix code that converts between a type's two layouts, which differ by the size of long."""

from __future__ import annotations

from collections.abc import Iterator

from .model import Array, Member, Record, Scalar, Type, holds_long


def bit_field(member: Member, value: str, place: str, to_linux: bool) -> str:
    assert member.bits
    where = f"{place}, {member.type.size}, {member.bits.start}, {len(member.bits)}"
    return f"{value} = get_windows_bits({where});" if to_linux else f"set_windows_bits({where}, {value});"


def members(record: Record, value: str, place: str, to_linux: bool) -> Iterator[str]:
    if record.is_union and holds_long(record):
        # Only a policy rule lets such a union through. A plain copy works: a long keeps its low half.
        first = f"(void *)&{value}.{next(record.fields()).name}"
        yield (
            f"memcpy({first}, {place}, {record.size});"
            if to_linux
            else f"memcpy({place}, {first}, {record.size});"
        )
        return
    for member in record.members:
        inner, inner_place = f"{value}.{member.name}", f"{place} + {member.offset}"
        if member.bits and member.name:
            yield bit_field(member, inner, inner_place, to_linux)
        elif member.name:
            yield from convert(member.type, inner, inner_place, to_linux)
        elif isinstance(member.type, Record):
            yield from members(member.type, value, inner_place, to_linux)


def convert(kind: Type, value: str, place: str, to_linux: bool) -> Iterator[str]:
    """Copies between `value`, a variable in Linux's layout, and `place`, a char * to the Windows form."""
    if not holds_long(kind):
        yield f'_Static_assert(sizeof({value}) == {kind.size}, "size of {value}");'
        target, source = (f"(void *)&{value}", place) if to_linux else (place, f"&{value}")
        yield f"memcpy({target}, {source}, {kind.size});"
    elif isinstance(kind, Scalar):
        sign = "ulong" if kind.name.startswith("unsigned") else "long"
        yield (
            f"{value} = get_windows_{sign}({place});"
            if to_linux
            else f"set_windows_{sign}({place}, {value});"
        )
    elif isinstance(kind, Array):
        index, step = f"i{value.count('[')}", kind.element.size
        body = convert(kind.element, f"{value}[{index}]", f"{place} + {index} * {step}", to_linux)
        yield f"for (size_t {index} = 0; {index} < {kind.size // step}; {index}++)"
        yield from ("{", *(f"    {line}" for line in body), "}")
    elif isinstance(kind, Record):
        yield from members(kind, value, place, to_linux)
