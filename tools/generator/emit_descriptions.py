"""The description of a library and its functions, as calls/library.h of the bridge declares it."""

from __future__ import annotations

import json
from collections.abc import Mapping

from .library import Library
from .model import Enum, Parameter, Pointer, Record, Scalar, Type
from .policy import Export, matches
from .roles import Role
from .source import braced, c_file


def initializer(fields: Mapping[str, object]) -> str:
    """A C initializer with designators. Fields that are zero or empty are left out."""
    values = (f".{key} = {int(v) if isinstance(v, bool) else v}" for key, v in fields.items() if v)
    return f"{{{', '.join(values)}}}"


class Describer:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.enums: dict[Enum, str] = {}
        self.tables: dict[tuple[str, ...], str] = {}

    def names_of(self, enum: Type) -> str:
        return self.enums.setdefault(enum, f"names_{len(self.enums)}") if isinstance(enum, Enum) else ""

    def table_of(self, rows: list[str]) -> str:
        return self.tables.setdefault(tuple(rows), f"values_{len(self.tables)}") if rows else ""

    def value_format(self, value: Type, spelling: str) -> str:
        if isinstance(value, Enum):
            return "FORMAT_ENUM"
        if isinstance(value, Record):
            return "FORMAT_BYTES"
        if isinstance(value, Pointer):
            is_text = value.to_const and isinstance(value.target, Scalar) and value.target.name == "char"
            return "FORMAT_STRING" if is_text else "FORMAT_ADDRESS"
        assert isinstance(value, Scalar)
        if value.is_real:
            return "FORMAT_REAL"
        if (address := self.library.description.device_pointer) and address in spelling:
            return "FORMAT_ADDRESS"
        return "FORMAT_UNSIGNED" if value.name.startswith("unsigned") else "FORMAT_SIGNED"

    def value(self, export: Export, parameter: Parameter, role: Role | None, output: Type | None) -> str:
        value = output or parameter.type
        # Arrays of Direct3D objects are inputs.
        direction = "DIRECTION_BOTH" if parameter.spelling.startswith("I") else "DIRECTION_OUT"
        fields = {
            "name": f'"{parameter.name}"',
            "enum_names": self.names_of(value),
            "offset": f"offsetof({export.block}, {parameter.name})",
            "size": value.size,
            "format": self.value_format(value, parameter.spelling),
            "direction": output and direction,
            "role": role and f"ARG_{role.name.upper()}",
        }
        if role and isinstance(parameter.type, Pointer):
            fields |= {"member": role.member, "stride": parameter.type.target.size}
        return f"{initializer(fields)},"

    def function(self, export: Export) -> str:
        if export.is_slot:
            return f'SLOT_INFO("{export.name}"),'
        function, described = export.function, self.library.description
        values = enumerate(export.leader.parameters)
        parameters = [self.value(export, each, export.roles.get(i), each.output) for i, each in values]
        result = [self.value(export, function.stored_result, None, None)] if function.stored_result else []
        fields = {
            "name": f'"{export.name}"',
            "address": f"(void *){export.name}",
            "body": f"(call_body){export.body}",
            "adapter": export.rule.adapter,
            "params": self.table_of(parameters),
            "result": self.table_of(result),
            "refusal": export.is_refused and json.dumps(export.rule.reason),
            "roles": " | ".join(f"ROLE_BIT(ARG_{role.name.upper()})" for role in export.roles.values()),
            "block_size": f"sizeof({export.block})",
            "since": function.since,
            "param_count": len(function.parameters),
            "base_length": 0 if export.is_unix_call else len(function.base_name),
            "per_thread": function.per_thread,
            "returns_nothing": bool(function.result) and not function.stored_result,
            "starts": matches(function, *described.start),
            "is_plain": export.is_plain,
            "is_own": self.library.is_own(export),
        }
        return f"{initializer(fields)},"


def by_number(library: Library) -> list[str]:
    indices = {export.name: index for index, export in enumerate(library.exports, 1)}
    return [f"[{n}] = &functions[{indices[name]}]," for n, name in library.numbers.items() if name in indices]


def descriptions(library: Library, interface: str, family: range) -> str:
    describer, described, numbered = Describer(library), library.description, by_number(library)
    functions = ['SLOT_INFO("private_table"),', *map(describer.function, library.exports)]
    fields = {
        "interface_id": f'"{interface}"',
        "name": f'"{library.name}.dll"',
        "soname": json.dumps(described.soname),
        "is_installed": described.is_installed,
        "is_redirected": described.is_redirected,
        "prints": described.prints,
        "on_error": described.on_error,
        "family": f"{{{family.start}, {family.stop}}}",
        "first_id": library.first_id,
        "function_count": "ARRAY_SIZE(functions)",
        "functions": "functions",
        "number_count": numbered and "ARRAY_SIZE(by_number)",
        "by_number": numbered and "by_number",
        "status_names": describer.names_of(library.api.types[described.status]),
        "errors": initializer(described.errors),
        "is_reported": "is_reported",
    }
    lines = [*(f"{library.prototype(export.function)};" for export in library.entry_points), ""]
    for enum, name in describer.enums.items():
        rows = [*(f'{{{value}, "{value}"}},' for value in enum.values), "{0, NULL}"]
        lines += braced(f"static const struct enum_name {name}[] =", rows, "};")
    for values, name in describer.tables.items():
        lines += braced(f"static const struct param_info {name}[] =", values, "};")
    lines += braced("static const struct function_info functions[] =", functions, "};")
    if numbered:
        lines += braced("static const struct function_info *const by_number[] =", numbered, "};")
    lines += ["static LONG is_reported[ARRAY_SIZE(functions)];", ""]
    return c_file(["pe_calls.h"], [*lines, f"struct library this_library = {initializer(fields)};"])


def identity(libraries: list[Library], interface: str) -> str:
    """The interface id and the number of calls, which both sides of the bridge compile in."""
    count = libraries[-1].end_id
    lines = [f'const char interface_id[] = "{interface}";', f"const uint32_t call_count = {count};"]
    return c_file(["unixlib.h"], lines)
