"""WINEDLLOVERRIDES, which outranks the override in the registry."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple


class Entry(NamedTuple):
    text: str
    order: str  # the letters n and b, as Wine tries them

    @property
    def excludes_native(self) -> bool:
        return "n" not in self.order

    @property
    def prefers_native(self) -> bool:
        return self.order.startswith("n")


def entry_for(dll: str, environment: Mapping[str, str]) -> Entry | None:
    for entry in reversed(environment.get("WINEDLLOVERRIDES", "").lower().split(";")):  # the last one wins
        names, _, order = entry.partition("=")
        if dll.lower() in (name.removesuffix(".dll") for name in re.split(r"[,\s]", names)):
            return Entry(entry, "".join(re.findall(r"(?:^|[,\s])([nb])", order)))
    return None


def added_to(environment: dict[str, str], orders: Mapping[str, str]) -> dict[str, str]:
    """The environment, with a launcher's own DLL overrides appended to WINEDLLOVERRIDES."""
    entries = [environment.get("WINEDLLOVERRIDES"), *(f"{dll}={order}" for dll, order in orders.items())]
    return {**environment, "WINEDLLOVERRIDES": ";".join(filter(None, entries))} if orders else environment
