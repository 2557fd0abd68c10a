"""The unix side: one thunk for each function that reaches the driver, and the table of unix calls."""

from __future__ import annotations

from .policy import Export
from .source import braced, c_file


def thunk(export: Export) -> list[str]:
    arguments = ", ".join(f"params->{parameter.name}" for parameter in export.leader.parameters)
    body = [
        f"__typeof__({export.name}) *function = driver_functions[call_{export.name}];",
        f"{export.block} *params = args;" if arguments else "(void)args;",
        "if (!function) return STATUS_PROCEDURE_NOT_FOUND;",
        f"return function({arguments});",
    ]
    return braced(f"static NTSTATUS thunk_{export.name}(void *args)", body)


def thunks(exports: list[Export]) -> str:
    forwarded = [export for export in exports if export.reaches_driver]
    lines = [line for export in forwarded for line in thunk(export)]
    names = (f'[call_{export.name}] = "{export.name}",' for export in exports)
    lines += braced("const char *const driver_function_names[call_count] =", names, "};")
    entries = [
        "UNIX_SERVICES(SERVICE_ENTRY)",
        "[UNIX_CODE(call_private_slot)] = thunk_private_slot,",
        *(f"[UNIX_CODE(call_{export.name})] = thunk_{export.name}," for export in forwarded),
    ]
    lines += braced("const unixlib_entry_t __wine_unix_call_funcs[UNIX_CODE(call_count)] =", entries, "};")
    return c_file(["unix/unix_private.h"], lines)
