"""Puts a library together from its policy file and its headers."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from . import description, parse, policy
from .description import Description, Reach
from .hazards import Hazards
from .model import Api, Enum, Function, GenerationError, Record, Type, holds_long
from .policy import Action, Entry, Export, Rule
from .roles import points_to_longs

UNIX_CALLS = "unix_calls.h"


@dataclass
class Library:
    name: str
    description: Description
    api: Api
    exports: list[Export]
    # The types whose longs a rule accepts without conversion.
    accepted_types: list[Type]
    # The name that each number stands for. In a table, a function's number is its position.
    numbers: dict[int, str]
    # The call id shared by all calls into private tables. The ids of the exports follow.
    first_id: int
    # The API's header, and the DLL's own unix_calls.h if it has one.
    headers: list[str]

    @property
    def end_id(self) -> int:
        return self.first_id + 1 + len(self.exports)

    @property
    def entry_points(self) -> list[Export]:
        """The exports with a generated entry point. A slot uses one of the bridge's forwarders instead."""
        return [export for export in self.exports if not export.is_slot and not export.is_unix_call]

    def result_type(self, function: Function) -> str:
        return function.result.spelling if function.result else self.description.status

    def prototype(self, function: Function, name: str = "") -> str:
        return f"{self.result_type(function)} {name or function.name}({function.parameter_list})"

    def is_windows_only(self, export: Export) -> bool:
        return policy.matches(export.function, *self.description.windows_only)

    def serves_linux(self, export: Export) -> bool:
        """Whether calls from other Linux libraries go through the PE side. Never if they pass a callback."""
        exceptions = self.description.not_for_linux
        if not exceptions or not export.reaches_driver or policy.matches(export.function, *exceptions):
            return False
        roles = {role.name for role in export.roles.values()}
        return bool(roles or not export.is_plain) and not roles & {"callback", "late_callback"}

    def is_own(self, export: Export) -> bool:
        """Whether the DLL offers the function even if the Linux library lacks it."""
        kept = self.description.windows_only + self.description.never_hidden
        return export.rule.action is Action.REPLACE or policy.matches(export.function, *kept)


def find_type(api: Api, name: str, kind: type[Type]) -> Type:
    if not isinstance(found := api.types.get(name) or api.types.get(f"struct {name}"), kind):
        raise GenerationError(f"the headers have no {kind.__name__.lower()} {name}")
    return found


def check_status(api: Api, described: Description) -> None:
    status = find_type(api, described.status, Enum)
    assert isinstance(status, Enum)
    if not all(0 <= value < 2**31 for value in status.values.values()):
        raise GenerationError(f"a negative {described.status} would be taken for a failure of the bridge")
    if unknown := set(described.errors.values()) - set(status.values):
        raise GenerationError(f"{unknown.pop()} is no {described.status}")


def read_numbers(api: Api, pattern: str) -> dict[int, str]:
    found = {value: match[1] for key, value in api.constants.items() if (match := re.fullmatch(pattern, key))}
    if not found:
        raise GenerationError(f"no constant matches {pattern}")
    # Keep each name's highest number: lower numbers stand for older parameter lists.
    return {number: name for name, number in {found[n]: n for n in sorted(found)}.items()}


def drop_types(api: Api, patterns: list[str]) -> list[Type]:
    """Removes the matching types. They get no layout assertions, so no function may use them."""
    dropped = [name for name in api.types if any(fnmatchcase(name.split()[-1], each) for each in patterns)]
    return [api.types.pop(name) for name in dropped]


def read_unix_calls(header: Path, cpp: list[str]) -> list[Export]:
    functions = parse.read_api(cpp, str(header.resolve()), only_its_functions=True).functions
    for function in functions:
        if any(holds_long(each.type) or points_to_longs(each.type) for each in function.values):
            raise GenerationError(f"{function.name} of {header.name} has a long, whose size differs")
    return [Export(function, Rule(header.name, Action.UNIX), function, {}) for function in functions]


def families(libraries: list[Library]) -> dict[str, range]:
    """For each library, the call ids of its family: the libraries that share a Linux library's locks."""
    found: dict[str, list[Library]] = {}
    for before, library in zip([None, *libraries], libraries):
        if not (called := library.description.calls):
            found[library.name] = []
        elif not before or called not in found or found[called] is not found[before.name]:
            raise GenerationError(f"{library.name} must be listed right after {called}, which it calls")
        else:
            found[library.name] = found[called]
        found[library.name].append(library)
    return {name: range(family[0].first_id, family[-1].end_id) for name, family in found.items()}


def read(folder: Path, cpp: list[str], first_id: int = 0) -> Library:
    text = policy.load(folder / "api.policy")
    described, rules = description.read(text), policy.read_rules(text)
    api = parse.read_api(cpp, described.dated_by or described.header)
    check_status(api, described)
    functions = [f for f in api.functions if policy.matches(f, *described.functions)]
    if described.dated_by:
        parse.date_functions(functions, list(api.types))
    numbers = read_numbers(api, described.numbers) if described.reached_by is Reach.NUMBERS else {}
    members: dict[int, Function] = {}
    for table in described.table:
        members |= parse.table_functions(table, find_type(api, table, Record))
    functions += members.values()
    numbers |= {position: function.name for position, function in members.items()}
    if described.reached_by is Reach.SLOTS:
        slots = [Entry(name, [], []) for name in read_numbers(api, described.numbers).values()]
        rules.append(Rule("slots", Action.SLOT, entries=slots))
    for pattern in described.start + described.windows_only + described.never_hidden:
        if not any(policy.matches(function, pattern) for function in functions):
            raise GenerationError(f"[library]: {pattern} matches nothing")

    # The status needs no place in the argument block.
    status = api.types[described.status]
    functions = [replace(f, result=None) if f.result and f.result.type is status else f for f in functions]
    accepted = [find_type(api, name, Type) for rule in rules for name in rule.types]
    exports = policy.apply(
        rules,
        functions,
        described.roles,
        Hazards(described.text, accepted, drop_types(api, described.unused_types)),
    )
    headers = [described.header]
    if (folder / UNIX_CALLS).exists():
        exports = sorted(exports + read_unix_calls(folder / UNIX_CALLS, cpp), key=lambda export: export.name)
        headers.append(f"{folder.name}/{UNIX_CALLS}")
    return Library(folder.name, described, api, exports, accepted, numbers, first_id, headers)
