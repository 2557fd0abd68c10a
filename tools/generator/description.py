"""The sections of a policy file that describe its library. docs/contributing.md lists the keys."""

from __future__ import annotations

import configparser
import enum
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from .model import GenerationError

SECTIONS = ("library", "errors")
# The members of struct library's errors. An API may leave out the optional ones.
ERRORS = ("no_library_at_start", "no_library", "no_function", "refused", "no_memory", "fault", "exited")
OPTIONAL_ERRORS = ("not_ready",)


class Reach(enum.Enum):
    EXPORTS = "exports"
    NUMBERS = "numbers"
    TABLE = "table"
    SLOTS = "slots"


@dataclass
class Description:
    """Each field but the errors is a key of [library]."""

    errors: dict[str, str]
    reached_by: Reach
    header: str
    soname: str
    status: str
    numbers: str = ""
    entry: str = ""
    dated_by: str = ""
    device_pointer: str = ""
    calls: str = ""
    on_error: str = ""
    is_installed: bool = False
    is_redirected: bool = False
    prints: bool = False
    echo_all: bool = False
    functions: list[str] = field(default_factory=lambda: ["*"])
    table: list[str] = field(default_factory=list)
    unused_types: list[str] = field(default_factory=list)
    not_for_linux: list[str] = field(default_factory=list)
    start: list[str] = field(default_factory=list)
    windows_only: list[str] = field(default_factory=list)
    never_hidden: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)


NEEDED = {
    Reach.EXPORTS: (),
    Reach.NUMBERS: ("numbers", "entry"),
    Reach.TABLE: ("table",),
    Reach.SLOTS: ("numbers",),
}
CONVERTERS: dict[object, Any] = {"str": str, "bool": "yes".__eq__, "list[str]": str.split, "Reach": Reach}


def check_keys(title: str, keys: Mapping[str, str], needed: tuple[str, ...], others: tuple[str, ...]) -> None:
    if missing := [key for key in needed if not keys.get(key)]:
        raise GenerationError(f"[{title}] needs {', '.join(missing)}")
    if unknown := [key for key in keys if key not in needed + others]:
        raise GenerationError(f"[{title}] cannot have {', '.join(unknown)}")


def read(policy: configparser.ConfigParser) -> Description:
    keys, errors = (dict(policy[title]) if title in policy else {} for title in SECTIONS)
    if keys.get("reached_by") not in [reach.value for reach in Reach]:
        raise GenerationError(f"[library] needs reached_by, one of {', '.join(r.value for r in Reach)}")
    converters = {each.name: CONVERTERS[each.type] for each in fields(Description) if each.name != "errors"}
    needed = ("header", "soname", "status", *NEEDED[Reach(keys["reached_by"])])
    check_keys("library", keys, needed, tuple(converters))
    check_keys("errors", errors, ERRORS, OPTIONAL_ERRORS)
    return Description(errors, **{key: converters[key](text) for key, text in keys.items()})
