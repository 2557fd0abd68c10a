"""The PE side: the exports, and the descriptions that tracing and cuGetProcAddress read."""

from __future__ import annotations

import json

from .model import Enum, Parameter, Pointer, Record, Scalar, Type
from .policy import Action, Export
from .source import NOTICE, braced, c_file, c_header


def body_of(export: Export) -> str:
    if export.is_hand_written:
        return f"wrap_{export.leader.name}"
    if export.is_refused:
        return "refuse"
    return "forward_with_worker" if export.rule.action is Action.WORKER else "forward"


def fill_block(export: Export) -> str:
    values = [f"{{.id = call_{export.name}}}", *(parameter.name for parameter in export.function.parameters)]
    return f"{export.block} params = {{{', '.join(values)}}};"


def header(exports: list[Export]) -> str:
    """Prototypes for the hand-written wrappers, and typed calls into the driver for their use."""
    wrappers = {f"CUresult {body_of(e)}({e.block} *params);": None for e in exports if e.is_hand_written}
    lines = [*wrappers, ""]
    for export in exports:
        if export.reaches_driver:
            opening = f"static inline CUresult driver_{export.name}({export.function.parameter_list})"
            lines += braced(opening, [fill_block(export), "return forward(&params.call);"])
    return c_header(["transport.h"], lines)


def thunks(exports: list[Export]) -> str:
    lines = []
    for export in exports:
        body = [
            fill_block(export),
            "if (watching_calls) return watch_call(&params.call);",
            f"return {body_of(export)}(&params{'' if export.is_hand_written else '.call'});",
        ]
        lines += braced(f"CUresult CUDAAPI {export.name}({export.function.parameter_list})", body)
    return c_file(["nvcuda_private.h", "aids/watch.h"], lines)


def value_format(value: Type, spelling: str) -> str:
    if isinstance(value, Enum):
        return "FORMAT_ENUM"
    if isinstance(value, Record):
        return "FORMAT_BYTES"
    if isinstance(value, Pointer):
        is_text = value.to_const and isinstance(value.target, Scalar) and value.target.name == "char"
        return "FORMAT_STRING" if is_text else "FORMAT_ADDRESS"
    assert isinstance(value, Scalar)
    if value.name in ("float", "double"):
        return "FORMAT_REAL"
    if "CUdeviceptr" in spelling:
        return "FORMAT_DEVICE_POINTER"
    return "FORMAT_UNSIGNED" if value.name.startswith("unsigned") else "FORMAT_SIGNED"


def describe_parameter(export: Export, parameter: Parameter, enums: dict[str, Enum]) -> str:
    value = parameter.output or parameter.type
    fields = [f'"{parameter.name}"', "NULL", f"offsetof({export.block}, {parameter.name})", str(value.size)]
    if isinstance(value, Enum):
        enums[value.name] = value
        fields[1] = f"{value.name}_names"
    if not parameter.output:
        role = "ROLE_INPUT"
    else:  # arrays of Direct3D objects are inputs
        role = "ROLE_IN_OUT" if parameter.spelling.startswith("I") else "ROLE_OUTPUT"
    return f"{{{', '.join([*fields, value_format(value, parameter.spelling), role])}}},"


def describe_export(export: Export) -> str:
    function = export.function
    fields = {
        "name": f'"{export.name}"',
        "address": f"(void *){export.name}",
        "body": f"(call_body){body_of(export)}",
        "params": f"{export.leader.name}_info" if function.parameters else "NULL",
        "param_count": str(len(function.parameters)),
        "block_size": f"sizeof({export.block})",
        "base_length": str(len(function.base_name)),
        "since": str(function.since),
        "per_thread": str(int(function.per_thread)),
        "refusal": json.dumps(export.rule.reason) if export.is_refused else "NULL",
    }
    return f"[call_{export.name}] = {{{', '.join(f'.{key} = {value}' for key, value in fields.items())}}},"


def descriptions(exports: list[Export]) -> str:
    enums: dict[str, Enum] = {}
    tables = []
    for export in exports:
        if export.rule.action is Action.UNDECLARED:
            tables += [f"CUresult CUDAAPI {export.name}(void);", ""]
        if export.leader is export.function and export.function.parameters:
            rows = [describe_parameter(export, parameter, enums) for parameter in export.function.parameters]
            tables += braced(f"static const struct param_info {export.name}_info[] =", rows, "};")
    lines = []
    for name, enum in enums.items():
        rows = [*(f'{{{value}, "{value}"}},' for value in enum.values), "{0, NULL}"]
        lines += braced(f"const struct enum_name {name}_names[] =", rows, "};")
    rows = ["PRIVATE_SLOT_INFO,", *(describe_export(export) for export in exports)]
    tables += braced("const struct function_info functions[call_count] =", rows, "};")
    return c_file(["<stddef.h>", "nvcuda_private.h", "tables/tables.h"], lines + tables)


def module_definition(exports: list[Export]) -> str:
    return "\n".join(
        [f"; {NOTICE}", "LIBRARY nvcuda.dll", "EXPORTS", *(f"    {e.name}" for e in exports), ""]
    )


def refusals(exports: list[Export]) -> str:
    """The compatibility page's table of exports that always refuse."""
    by_reason: dict[str, list[str]] = {}
    for export in exports:
        if export.is_refused:
            by_reason.setdefault(export.rule.reason, []).append(export.name)
    rows = (f"| {reason} | {', '.join(names)} |" for reason, names in by_reason.items())
    heading = [f"<!-- {NOTICE} -->", "", "# Exports that always return CUDA_ERROR_NOT_SUPPORTED", ""]
    return "\n".join([*heading, "| Reason | Exports |", "|---|---|", *rows, ""])
