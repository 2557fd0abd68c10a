"""The echo test of a library: calls with distinct arguments, and a Linux library that checks each."""

from __future__ import annotations

import hashlib

from .description import Reach
from .library import Library
from .model import Parameter, Record, Scalar, holds_long
from .policy import Action, Export
from .source import braced, c_file


def is_real(parameter: Parameter) -> bool:
    return isinstance(parameter.type, Scalar) and parameter.type.is_real


def value(export: Export, parameter: Parameter) -> str:
    """A value unique to the parameter. In an integer, the top bit of every narrower type is set."""
    digest = hashlib.sha256(f"{export.name} {parameter.name}".encode()).digest()
    bits = int.from_bytes(digest[:8], "little") | 0x8000000080008080
    if isinstance(parameter.type, Record):
        return f"PATTERN_STRUCT({parameter.spelling}, {bits:#x})"
    return f"{bits % 1000}.25" if is_real(parameter) else f"{bits:#x}"


def typed_value(export: Export, parameter: Parameter) -> str:
    kind = parameter.type
    if isinstance(kind, Scalar) and kind.is_long:
        return f"({kind.name.replace('long', 'int')}){value(export, parameter)}"
    return ("" if isinstance(kind, Record) else f"({parameter.spelling})") + value(export, parameter)


def differs(export: Export, parameter: Parameter) -> str:
    if isinstance(parameter.type, Record):
        return f"STRUCTS_DIFFER({parameter.name}, {typed_value(export, parameter)})"
    return f"{parameter.name} != {typed_value(export, parameter)}"


def is_replaced(export: Export, position: int) -> bool:
    """Whether Linux gets another address than the program gave."""
    is_changed_by_wrapper = f"&{export.function.parameters[position].name}" in export.arguments
    return is_changed_by_wrapper or any(
        export.has_role(position, r) for r in ("callback", "late_callback", "longs")
    )


def argument(export: Export, position: int) -> str:
    """What the thunk converts must be readable."""
    return (
        "(uintptr_t)readable"
        if export.has_role(position, "longs")
        else value(export, export.function.parameters[position])
    )


def plain_exports(library: Library) -> list[Export]:
    """A struct that is converted has other bytes on the other side."""

    def is_plain(export: Export) -> bool:
        passes = export.rule.action in (Action.FORWARD, Action.CALLBACK_THREAD) or (
            library.description.echo_all and export.reaches_driver
        )
        return passes and not any(
            isinstance(each.type, Record) and holds_long(each.type) for each in export.function.values
        )

    reachable = library.numbers.values() if library.description.reached_by is Reach.NUMBERS else None
    return [e for e in library.exports if is_plain(e) and (reachable is None or e.name in reachable)]


def table_entries(library: Library) -> list[tuple[Export, int]]:
    """The functions that fill the table, and the position of that argument."""
    if library.description.reached_by is not Reach.TABLE:
        return []
    return [(e, position) for e in library.exports for position in e.roles if e.has_role(position, "table")]


def echo_driver(library: Library) -> str:
    """Each function checks its arguments, and answers with a result that is its own."""
    lines, exports = ['#pragma GCC diagnostic ignored "-Wunused-parameter"', ""], plain_exports(library)
    for index, export in enumerate(exports):
        function, body = export.function, []
        for position, parameter in enumerate(function.parameters):
            wrong = "abort()" if function.result else f"return ECHO_WRONG_ARGUMENT({position})"
            if is_replaced(export, position):
                body.append(f"if (!{parameter.name} || !({differs(export, parameter)})) {wrong};")
            else:
                body.append(f"if ({differs(export, parameter)}) {wrong};")
        if function.stored_result:
            body.append(f"return {typed_value(export, function.stored_result)};")
        elif not function.result:
            body.append(f"return ECHO_INTACT({index});")
        lines += braced(library.prototype(function), body)
    for entry, position in table_entries(library):
        table = entry.function.parameters[position].name
        body = [f"(({e.function.table} *){table})->{e.name} = {e.name};" for e in exports if e.function.table]
        lines += braced(library.prototype(entry.function), [*body, "return 0;"])
    if library.description.is_redirected:
        lines.append("void *const import_to_replace = dlsym;")
    return c_file(["<dlfcn.h>", library.description.header, "echo.h"], lines)


def address_of(library: Library, export: Export) -> str:
    if export.function.table:
        return f"(void *)(({export.function.table} *)&table)->{export.name}"
    if library.description.reached_by is Reach.NUMBERS:
        number = next(number for number, name in library.numbers.items() if name == export.name)
        return f"find_numbered(dll, {number})"
    return f'library_symbol(dll, "{export.name}")'


def echo_calls(library: Library) -> str:
    """Passes integers as whole registers, since a Windows caller may leave anything in the unused bits."""
    body = []
    for entry, position in table_entries(library)[:1]:
        arguments = ", ".join(
            "&table" if i == position else "0" for i in range(len(entry.function.parameters))
        )
        body += [f"static {library.description.table[0]} table;"]
        body += [f"((__typeof__({entry.name}) *){address_of(library, entry)})({arguments});"]
    for index, export in enumerate(plain_exports(library)):
        function, name = export.function, f'"{export.name}"'
        types = [
            p.spelling if is_real(p) or isinstance(p.type, Record) else "uint64_t"
            for p in function.parameters
        ]
        pointer_type = f"{library.result_type(function)} (*)({', '.join(types) or 'void'})"
        callee = f"(({pointer_type}){address_of(library, export)})"
        call = f"{callee}({', '.join(argument(export, position) for position in range(len(types)))})"
        if result := function.stored_result:
            body.append(
                f"{{ {result.declaration} = {call}; check_result({name}, !({differs(export, result)})); }}"
            )
        else:
            body.append(f"{call};" if function.result else f"check_echo({name}, {index}, {call});")
    lines = [
        f'const char echo_dll[] = "{library.name}.dll";',
        "static __attribute__((unused)) uint64_t readable[512];",
        "",
    ]
    lines += braced("void call_every_forwarded_function(void *dll)", body)
    return c_file([library.description.header, "echo.h"], lines)
