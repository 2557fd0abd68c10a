"""The PE side: the entry points, and the prototypes of what they call."""

from __future__ import annotations

import re

from .description import Reach
from .library import Library
from .model import GenerationError
from .policy import Export
from .source import NOTICE, braced, c_file, c_header


def body(export: Export, call: str) -> list[str]:
    """Fills the argument block, makes the call and returns. A result that is no status starts as zero."""
    pairs = zip(export.leader.parameters, export.function.parameters)
    values = [f".call.id = call_{export.name}", *(f".{to.name} = {given.name}" for to, given in pairs)]
    block = f"{export.block} call_block = {{{', '.join(values)}}};"
    if result := export.function.stored_result:
        return [block, f"{call};", f"return call_block.{result.name};"]
    return [block, f"{call};" if export.function.result else f"return {call};"]


def header(library: Library) -> str:
    """Prototypes for the hand-written parts, and typed calls into the Linux library for their use."""
    status, prototypes = library.description.status, {}
    for export in library.exports:
        if wrapper := export.rule.wrapper:
            parameters = ", ".join(filter(None, ["struct call *call", export.rule.wrapper_parameters]))
            prototypes[wrapper] = f"{status} {wrapper}({parameters});"
        if export.has_wrapper:
            prototypes[export.body] = f"{status} {export.body}({export.block} *params);"
        if adapter := export.rule.adapter:
            prototypes[adapter] = f"uint64_t {adapter}(void *function, const uint64_t *args);"
    if listener := library.description.on_error:
        prototypes[listener] = f"void {listener}(api_status status);"
    roles = [f"ARG_{role.upper()} = ARG_FIRST_OWN + {i}," for i, role in enumerate(library.description.roles)]
    lines = [*(braced("enum", roles, "};") if roles else ()), *prototypes.values(), ""]
    for export in library.exports:
        if export.reaches_driver:
            opening = f"static inline {library.prototype(export.function, f'driver_{export.name}')}"
            lines += braced(opening, body(export, "forward(&call_block.call)"))
    return c_header(["nvbridge.h", "calls.h"], lines)


def unpacker(library: Library, export: Export) -> list[str]:
    """Calls a wrapper that several functions share. The compiler checks the arguments."""
    members = {own.name: shared.name for own, shared in zip(export.function.values, export.leader.values)}

    def expression(word: str) -> str:
        name = word.lstrip("&")
        if name not in members and not re.fullmatch(r"NULL|-?\d+", word):
            raise GenerationError(f"[{export.rule.title}]: {export.name} has no parameter {name}")
        return word.replace(name, f"params->{members[name]}") if name in members else word

    arguments = ", ".join(["&params->call", *map(expression, export.arguments)])
    opening = f"{library.description.status} {export.body}({export.block} *params)"
    return braced(opening, [f"return {export.rule.wrapper}({arguments});"])


def thunks(library: Library) -> str:
    lines = [line for export in library.exports if export.rule.wrapper for line in unpacker(library, export)]
    for export in (export for export in library.exports if not export.is_slot):
        call = f"{export.body}(&call_block{'' if export.has_wrapper else '.call'})"
        if not export.is_unix_call:
            call = f"__builtin_expect(this_library.is_debugged, 0) ? debug_call(&call_block.call) : {call}"
        lines += braced(library.prototype(export.function), body(export, call))
    return c_file(["pe_calls.h"], lines)


def module_definition(library: Library) -> str:
    if library.description.reached_by is Reach.NUMBERS:
        names = library.description.entry.split()
    else:
        names = [export.name for export in library.entry_points if not export.function.table]
    return "\n".join(
        [f"; {NOTICE}", f"LIBRARY {library.name}.dll", "EXPORTS", *(f"    {n}" for n in names), ""]
    )


def refusals(library: Library) -> str:
    """The manual's table of exports that always refuse."""
    by_reason: dict[str, list[str]] = {}
    for export in library.exports:
        if export.is_refused:
            by_reason.setdefault(export.rule.reason, []).append(export.name)
    rows = (f"| {reason} | {', '.join(names)} |" for reason, names in by_reason.items())
    title = f"# Exports that always return {library.description.errors['refused']}"
    return "\n".join([f"<!-- {NOTICE} -->", "", title, "", "| Reason | Exports |", "|---|---|", *rows, ""])
