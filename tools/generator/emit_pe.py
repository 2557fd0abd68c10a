"""The PE side: the entry points, and the prototypes of what they call."""

from __future__ import annotations

from .description import Reach
from .library import Library
from .policy import Export
from .source import NOTICE, braced, c_file, c_header


def fill_block(export: Export) -> str:
    values = [f".call.id = call_{export.name}"]
    values += (
        f".{to.name} = {p.name}" for to, p in zip(export.leader.parameters, export.function.parameters)
    )
    return f"{export.block} call_block = {{{', '.join(values)}}};"


def finish(export: Export, call: str) -> list[str]:
    """If the bridge fails, a result that is no status stays zero."""
    if result := export.function.stored_result:
        return [f"{call};", f"return call_block.{result.name};"]
    return [f"{call};" if export.function.result else f"return {call};"]


def header(library: Library) -> str:
    """Prototypes for the hand-written parts, and typed calls into the Linux library for their use."""
    status, prototypes = library.description.status, {}
    for export in library.exports:
        if export.has_own_wrapper:
            prototypes[export.body] = f"{status} {export.body}({export.block} *params);"
        if wrapper := export.rule.wrapper:
            prototypes[wrapper] = f"{status} {wrapper}(struct call *call);"
        if adapter := export.rule.adapter:
            prototypes[adapter] = f"uint64_t {adapter}(void *function, const uint64_t *args);"
    if listener := library.description.on_error:
        prototypes[listener] = f"void {listener}(api_status status);"
    roles = [f"ARG_{role.upper()} = ARG_FIRST_OWN + {i}," for i, role in enumerate(library.description.roles)]
    lines = [*(braced("enum", roles, "};") if roles else ()), *prototypes.values(), ""]
    for export in library.exports:
        if export.reaches_driver:
            opening = f"static inline {library.prototype(export.function, f'driver_{export.name}')}"
            lines += braced(opening, [fill_block(export), *finish(export, "forward(&call_block.call)")])
    return c_header(["nvbridge.h", "calls.h"], lines)


def thunks(library: Library) -> str:
    lines = []
    for export in library.entry_points:
        plain = f"{export.body}(&call_block{'' if export.has_own_wrapper else '.call'})"
        call = f"__builtin_expect(this_library.watched, 0) ? watch_call(&call_block.call) : {plain}"
        lines += braced(library.prototype(export.function), [fill_block(export), *finish(export, call)])
    return c_file(["pe_calls.h"], lines)


def module_definition(library: Library) -> str:
    if library.description.reach is Reach.NUMBERS:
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
