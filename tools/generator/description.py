"""The sections of a policy file that describe its library. docs/contributing.md lists the keys."""

from __future__ import annotations

import configparser
import enum
from collections.abc import Mapping
from dataclasses import dataclass

from .model import GenerationError

SECTIONS = ("library", "errors")
# The members of struct library's errors. An API need not have the last.
ERRORS = ("no_library_at_start", "no_library", "no_function", "refused", "no_memory", "fault", "exited")
OPTIONAL_ERRORS = ("not_ready",)


class Reach(enum.Enum):
    EXPORTS = "exports"
    NUMBERS = "numbers"
    TABLE = "table"
    SLOTS = "slots"


@dataclass
class Description:
    header: str
    soname: str
    status: str
    reach: Reach
    errors: dict[str, str]
    numbers: str
    entry: str
    table: list[str]
    dated_by: str
    device_pointer: str
    calls: str
    on_error: str
    is_installed: bool
    is_redirected: bool
    prints: bool
    echo_all: bool
    functions: list[str]
    unused_types: list[str]
    not_for_linux: list[str]
    start: list[str]
    windows_only: list[str]
    never_hidden: list[str]
    text: list[str]
    roles: list[str]


NEEDED = {
    Reach.EXPORTS: (),
    Reach.NUMBERS: ("numbers", "entry"),
    Reach.TABLE: ("table",),
    Reach.SLOTS: ("numbers",),
}
SWITCHES = ("is_installed", "is_redirected", "prints")
LISTS = (
    "functions",
    "start",
    "windows_only",
    "never_hidden",
    "text",
    "roles",
    "unused_types",
    "not_for_linux",
)


def check_keys(title: str, keys: Mapping[str, str], needed: tuple[str, ...], others: tuple[str, ...]) -> None:
    if missing := [key for key in needed if not keys.get(key)]:
        raise GenerationError(f"[{title}] needs {', '.join(missing)}")
    if unknown := [key for key in keys if key not in needed + others]:
        raise GenerationError(f"[{title}] cannot have {', '.join(unknown)}")


def read(policy: configparser.ConfigParser) -> Description:
    keys, errors = (dict(policy[title]) if title in policy else {} for title in SECTIONS)
    if keys.get("reached_by") not in [reach.value for reach in Reach]:
        raise GenerationError(f"[library] needs reached_by, one of {', '.join(r.value for r in Reach)}")
    reach = Reach(keys["reached_by"])
    needed = ("header", "soname", "status", "reached_by", *NEEDED[reach])
    check_keys(
        "library",
        keys,
        needed,
        ("dated_by", "device_pointer", "calls", "on_error", "echo", *SWITCHES, *LISTS),
    )
    check_keys("errors", errors, ERRORS, OPTIONAL_ERRORS)
    return Description(
        header=keys["header"],
        soname=keys["soname"],
        status=keys["status"],
        reach=reach,
        errors=errors,
        numbers=keys.get("numbers", ""),
        entry=keys.get("entry", ""),
        table=keys.get("table", "").split(),
        dated_by=keys.get("dated_by", ""),
        device_pointer=keys.get("device_pointer", ""),
        calls=keys.get("calls", ""),
        on_error=keys.get("on_error", ""),
        is_installed=keys.get("is_installed") == "yes",
        is_redirected=keys.get("is_redirected") == "yes",
        prints=keys.get("prints") == "yes",
        echo_all=keys.get("echo") == "all",
        unused_types=keys.get("unused_types", "").split(),
        not_for_linux=keys.get("not_for_linux", "").split(),
        functions=keys.get("functions", "*").split(),
        start=keys.get("start", "").split(),
        windows_only=keys.get("windows_only", "").split(),
        never_hidden=keys.get("never_hidden", "").split(),
        text=keys.get("text", "").split(),
        roles=keys.get("roles", "").split(),
    )
