"""The unix side: one thunk for each function that reaches a Linux library, and the table of unix calls."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .emit_longs import convert
from .emit_pe import body
from .library import Library
from .model import Parameter, Pointer, Type, holds_long
from .policy import Export
from .source import braced, c_file


def when(condition: str, lines: list[str]) -> list[str]:
    return braced(f"if ({condition})", lines)[:-1]


@dataclass
class Call:
    """The lines around a call, and its arguments. Each converted value has a variable in Linux's layout."""

    before: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    converted_types: list[Type] = field(default_factory=list)

    def declare(self, value: Parameter, spelling: str, kind: Type) -> str:
        self.converted_types.append(kind)
        self.before += [f"{re.sub('const ', '', spelling)} linux_{value.name} = {{0}};"]
        return f"linux_{value.name}"

    def add_value(self, parameter: Parameter) -> None:
        variable = self.declare(parameter, parameter.spelling, parameter.type)
        self.before += convert(parameter.type, variable, f"(char *)&params->{parameter.name}", to_linux=True)
        self.arguments.append(variable)

    def add_pointer(self, parameter: Parameter, pointer: Pointer) -> None:
        given, kind = f"params->{parameter.name}", pointer.target
        variable = self.declare(parameter, f"__typeof__(((void)0, *{given}))", kind)
        self.before += when(given, list(convert(kind, variable, f"(const char *){given}", to_linux=True)))
        self.arguments.append(f"{given} ? &{variable} : NULL")
        if pointer.to_const:
            return
        # A pointer that is not const may still lead to read-only input.
        lines = [f"char back[{kind.size}];", f"memcpy(back, {given}, sizeof(back));"]
        lines += convert(kind, variable, "back", to_linux=False)
        lines += [f"if (memcmp(back, {given}, sizeof(back))) memcpy({given}, back, sizeof(back));"]
        self.after += when(given, lines)


def plan_call(export: Export) -> Call:
    call = Call()
    for position, parameter in enumerate(export.leader.parameters):
        if holds_long(parameter.type):
            call.add_value(parameter)
        elif export.has_role(position, "longs") and isinstance(parameter.type, Pointer):
            call.add_pointer(parameter, parameter.type)
        else:
            call.arguments.append(f"params->{parameter.name}")
    if (result := export.function.stored_result) and holds_long(result.type):
        variable = call.declare(result, result.spelling, result.type)
        call.after += convert(result.type, variable, f"(char *)&params->{result.name}", to_linux=False)
    return call


def converted_types(library: Library) -> list[Type]:
    return [kind for e in library.exports if e.reaches_driver for kind in plan_call(e).converted_types]


def thunk(export: Export) -> list[str]:
    function, call = export.function, plan_call(export)
    pointer = f"(({function.table} *)0)->{export.name}" if function.table else f"&{export.name}"
    made = f"function({', '.join(call.arguments)})"
    if result := function.stored_result:
        target = f"linux_{result.name}" if holds_long(result.type) else f"params->{result.name}"
        end = [f"{target} = {made};", *call.after, "return STATUS_SUCCESS;"]
    elif function.result:
        end = [f"{made};", *call.after, "return STATUS_SUCCESS;"]
    elif call.after:
        end = [f"NTSTATUS status = {made};", *call.after, "return status;"]
    else:
        end = [f"return {made};"]
    start = [f"UNUSED {export.block} *params = args;"]
    if export.is_unix_call:
        start += [f"__typeof__({pointer}) function = {export.name};"]
    else:
        start += [f"__typeof__({pointer}) function = driver_functions[call_{export.name}];"]
        start += ["if (!function) return STATUS_PROCEDURE_NOT_FOUND;"]
    return braced(f"NTSTATUS thunk_{export.name}(void *args)", [*start, *call.before, *end])


def linux_entry(library: Library, export: Export) -> list[str]:
    opening = library.prototype(export.function, f"entry_{export.name}")
    return braced(opening, body(export, "call_from_linux(&call_block.call)"))


def thunks(library: Library) -> str:
    lines = [line for e in library.exports if e.reaches_driver or e.is_unix_call for line in thunk(e)]
    lines += (line for e in library.exports if library.serves_linux(e) for line in linux_entry(library, e))
    return c_file(["calls.h", "unix/longs.h", "unix/unix_private.h"], lines)


def call_table(libraries: list[Library]) -> str:
    prototypes, names, entries = [], [], ["UNIX_SERVICES(SERVICE_ENTRY)"]
    linux_entries = ["NULL,"]
    for library in libraries:
        entries.append(f"[UNIX_CODE({library.first_id})] = thunk_private_slot,")
        for call_id, export in enumerate(library.exports, library.first_id + 1):
            if export.is_slot:
                entries.append(f"[UNIX_CODE({call_id})] = thunk_private_slot,")
            elif not export.function.table and not export.is_unix_call:
                names.append(f'[{call_id}] = "{export.name}",')
            if export.reaches_driver or export.is_unix_call:
                prototypes.append(f"NTSTATUS thunk_{export.name}(void *args);")
                entries.append(f"[UNIX_CODE({call_id})] = thunk_{export.name},")
            if library.serves_linux(export):
                prototypes.append(f"void entry_{export.name}(void);")
                linux_entries.append(f"[{call_id}] = entry_{export.name},")
    count = libraries[-1].end_id
    lines = [*prototypes, "", f"void *driver_functions[{count}];", ""]
    lines += braced(f"const char *const driver_function_names[{count}] =", names, "};")
    lines += braced(f"void *const linux_entries[{count}] =", linux_entries, "};")
    lines += braced(f"const unixlib_entry_t __wine_unix_call_funcs[UNIX_CODE({count})] =", entries, "};")
    return c_file(["unix/unix_private.h"], lines)
