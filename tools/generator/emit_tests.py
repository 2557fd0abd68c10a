"""Generated parts of the conformance tests and of the mock drivers."""

from __future__ import annotations

import re

from .library import Library
from .model import Parameter, Pointer, Record
from .policy import Export
from .source import NOTICE, braced, c_file

OLD_DRIVERS = (10000, 11040)


def argument_kind(parameter: Parameter) -> str:
    """The letter for a parameter's kind; export_list.h explains the letters."""
    kind = parameter.type
    if isinstance(kind, Record):
        return "s"
    if not isinstance(kind, Pointer) or (isinstance(kind.target, Record) and not kind.target.members):
        return "n"
    is_array = re.search("(?i)option|attributes|^data$", parameter.name)
    return "p" if kind.to_const or is_array else "o"


def export_list(exports: list[Export]) -> str:
    rows = [
        f'{{"{e.name}", "{e.function.base_name}", {e.function.since}, {int(e.function.per_thread)}, '
        f'{int(e.is_refused)}, "{"".join(map(argument_kind, e.function.parameters))}"}},'
        for e in exports
    ]
    return c_file(
        ["export_list.h"], braced("const struct listed_export export_list[] =", [*rows, "{0}"], "};")
    )


def driver_defaults(library: Library, exports: list[Export]) -> str:
    """For a mock driver, which defines not_modelled() and the functions that it does model."""
    lines = ['#pragma GCC diagnostic ignored "-Wunused-parameter"', ""]
    lines += [f"{library.description.status} not_modelled(const char *name);", ""]
    for export in exports:
        if not export.function.result:
            opening = f"__attribute__((weak)) {library.prototype(export.function)}"
            lines += braced(opening, ["return not_modelled(__func__);"])
    return c_file([library.description.header], lines)


def version_script(exports: list[Export]) -> str:
    names = (f"    {export.name};" for export in exports)
    return "\n".join([f"/* {NOTICE} */", "{", "global:", *names, "local: *;", "};", ""])


def sources(library: Library) -> dict[str, str]:
    on_linux = [export for export in library.entry_points if not library.is_windows_only(export)]
    files = {
        "export_list.c": export_list(library.entry_points),
        "driver_defaults.c": driver_defaults(library, on_linux),
        "driver.map": version_script(on_linux),
    }
    for version in OLD_DRIVERS if library.description.dated_by else ():
        files[f"driver-{version}.map"] = version_script(
            [e for e in on_linux if 0 < e.function.since <= version]
        )
    return files
