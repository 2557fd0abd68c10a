"""Generated parts of the tests and of the test drivers."""

from __future__ import annotations

import hashlib
import re

from .model import Parameter, Pointer, Record, Scalar
from .policy import Action, Export
from .source import NOTICE, braced, c_file

OLD_DRIVERS = (10000, 11040)


def pattern(export: Export, parameter: Parameter) -> int:
    """64 bits that differ for each parameter, with the top bit of every narrower integer set."""
    digest = hashlib.sha256(f"{export.name} {parameter.name}".encode()).digest()
    return int.from_bytes(digest[:8], "little") | 0x8000000080008080


def is_real(parameter: Parameter) -> bool:
    return isinstance(parameter.type, Scalar) and parameter.type.name in ("float", "double")


def value(export: Export, parameter: Parameter) -> str:
    bits = pattern(export, parameter)
    if isinstance(parameter.type, Record):
        return f"PATTERN_STRUCT({parameter.spelling}, {bits:#x})"
    return f"{bits % 1000}.25" if is_real(parameter) else f"{bits:#x}"


def echo_driver(exports: list[Export]) -> str:
    """Each function checks its arguments, and answers with a result that is its own."""
    lines = []
    for index, export in enumerate(exports):
        body = []
        for position, parameter in enumerate(export.function.parameters):
            expected = value(export, parameter)
            if isinstance(parameter.type, Record):
                differs = f"STRUCTS_DIFFER({parameter.name}, {expected})"
            else:
                differs = f"{parameter.name} != ({parameter.spelling}){expected}"
            body.append(f"if ({differs}) return ECHO_WRONG_ARGUMENT({position});")
        body.append(f"return ECHO_INTACT({index});")
        lines += braced(f"CUresult {export.name}({export.function.parameter_list})", body)
    return c_file(["echo.h"], lines)


def echo_calls(exports: list[Export]) -> str:
    """Passes integers as whole registers, since a Windows caller may leave anything in the unused bits."""
    body = []
    for index, export in enumerate(exports):
        parameters = export.function.parameters
        types = [p.spelling if is_real(p) or isinstance(p.type, Record) else "uint64_t" for p in parameters]
        callee = f'((CUresult (*)({", ".join(types) or "void"}))find_export("{export.name}"))'
        arguments = ", ".join(value(export, parameter) for parameter in parameters)
        body.append(f'check_echo("{export.name}", {index}, {callee}({arguments}));')
    return c_file(["echo.h"], braced("void call_every_forwarded_export(void)", body))


def argument_kind(parameter: Parameter) -> str:
    """As export_list.h describes them."""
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


def driver_defaults(exports: list[Export]) -> str:
    lines = ['#pragma GCC diagnostic ignored "-Wunused-parameter"', ""]
    for export in exports:
        opening = f"__attribute__((weak)) CUresult {export.name}({export.function.parameter_list})"
        lines += braced(opening, ["return not_modelled(__func__);"])
    return c_file(["driver.h"], lines)


def version_script(exports: list[Export], version: int) -> str:
    names = (f"    {export.name};" for export in exports if export.function.since <= version)
    return "\n".join([f"/* {NOTICE} */", "{", "global:", *names, "local: *;", "};", ""])


def sources(exports: list[Export]) -> dict[str, str]:
    plain = [export for export in exports if export.rule.action in (Action.FORWARD, Action.WORKER)]
    on_linux = [e for e in exports if not any(api in e.name for api in ("D3D", "WGL"))]
    dated = [export for export in on_linux if export.function.since]
    return {
        "echo_driver.c": echo_driver(plain),
        "echo_calls.c": echo_calls(plain),
        "export_list.c": export_list(exports),
        "driver_defaults.c": driver_defaults(on_linux),
        "driver.map": version_script(on_linux, max(export.function.since for export in exports)),
        **{f"driver-{version}.map": version_script(dated, version) for version in OLD_DRIVERS},
    }
