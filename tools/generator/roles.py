"""What a policy can say of an argument, and which of the bridge's routines then serves the call."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .model import Code, GenerationError, Parameter, Pointer, Record, Scalar, Type, holds_long


class Role(NamedTuple):
    name: str
    # For ROLE=PARAMETER.MEMBER: the member's offset in each struct that the parameter points to.
    member: int = 0


class BridgeRole(NamedTuple):
    needs: str
    fits: Callable[[Type], bool]
    routine: str = ""
    companion: str = ""


def points_to(kind: type[Type], name: str = "") -> Callable[[Type], bool]:
    return lambda found: (
        isinstance(found, Pointer)
        and isinstance(found.target, kind)
        and getattr(found.target, "name", "").startswith(name)
    )


def points_to_longs(found: Type) -> bool:
    return isinstance(found, Pointer) and holds_long(found.target)


# The roles of the bridge's enum argument_role.
BRIDGE_ROLES = {
    "path": BridgeRole("a string", points_to(Scalar, "char"), "forward_with_paths"),
    "callback": BridgeRole("a function pointer", points_to(Code), "forward_with_callback"),
    "late_callback": BridgeRole("a function pointer", points_to(Code), "forward_with_callback"),
    "new_pinned": BridgeRole("a pointer to an address", points_to(Pointer), "forward_pinning", "size"),
    "to_pin": BridgeRole("an address", points_to(Type), "forward_pinning", "size"),
    "to_unpin": BridgeRole("an address", points_to(Type), "forward_unpinning"),
    "size": BridgeRole("an integer", lambda found: isinstance(found, Scalar)),
    "table": BridgeRole("a pointer to a struct", points_to(Record), "forward_for_table"),
    "longs": BridgeRole("a pointer to a long, or to a struct with some", points_to_longs),
}


def resolve(role: str, parameter: Parameter, member: str) -> Role:
    if role in BRIDGE_ROLES and (member or not BRIDGE_ROLES[role].fits(parameter.type)):
        raise GenerationError(f"{role}={parameter.name} must be {BRIDGE_ROLES[role].needs}")
    if not member:
        return Role(role)
    reached, offset = parameter.type.target if isinstance(parameter.type, Pointer) else None, 0
    for name in member.split("."):
        members = {found.name: found for found in reached.fields()} if isinstance(reached, Record) else {}
        if name not in members:
            raise GenerationError(f"{parameter.name} points to no struct with a member {member}")
        reached, offset = members[name].type, offset + members[name].offset
    return Role(role, offset)


def routine_for(roles: set[str]) -> str:
    known = [BRIDGE_ROLES[role] for role in sorted(roles) if role in BRIDGE_ROLES]
    routines = {role.routine for role in known if role.routine}
    if missing := {role.companion for role in known if role.companion} - roles:
        raise GenerationError(f"it needs {missing.pop()}= too")
    if len(routines) > 1 or not (routines or "longs" in roles):
        raise GenerationError("no single routine of the bridge serves its roles, so it needs a wrapper")
    return routines.pop() if routines else "forward_call"
