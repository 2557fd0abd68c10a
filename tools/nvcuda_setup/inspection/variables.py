"""The variables that Wine gives a Windows program, from the Unix environment and the registry."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..base.files import read_text
from ..wine.reg_text import StringKey

# Wine takes these only from WINEPATH, WINETEMP and so on.
NOT_INHERITED = ("PATH", "PWD", "HOME", "TEMP", "TMP")
# Wine applies them in this order.
KEYS = (
    ("system.reg", r"System\\CurrentControlSet\\Control\\Session Manager\\Environment"),
    ("user.reg", "Environment"),
    ("user.reg", "Volatile Environment"),
)
# What Wine sets after those keys, as a new 64-bit prefix has it. %ProgramFiles% comes too late for them.
FOLDERS = {
    "ALLUSERSPROFILE": r"C:\ProgramData",
    "PROGRAMDATA": r"C:\ProgramData",
    "PUBLIC": r"C:\users\Public",
    "PROGRAMW6432": r"C:\Program Files",
    "PROGRAMFILES(X86)": r"C:\Program Files (x86)",
    "COMMONPROGRAMW6432": r"C:\Program Files\Common Files",
    "COMMONPROGRAMFILES(X86)": r"C:\Program Files (x86)\Common Files",
}
LONGEST_VALUE = 32767
QUOTED = r'"(?:[^"\\\n]|\\.)*"'
STRING_VALUE = re.compile(rf"^[ \t]*({QUOTED})[ \t]*=[ \t]*(str\(2\):)?({QUOTED})", re.MULTILINE)


class Value(NamedTuple):
    text: str
    expands: bool


def _unquoted(quoted: str) -> str:
    return StringKey(f'[key]\n"name"={quoted}', "key").get("name") or ""


def _values(path: Path, key: str) -> list[tuple[str, Value]]:
    """Its strings, in the order of their names, in which Wine's server lists them."""
    text = read_text(path) if os.access(path, os.R_OK) else ""
    bodies = re.findall(rf"\n\[{re.escape(key)}\].*((?:\n(?!\[).*)*)", text, re.IGNORECASE)
    values = {
        _unquoted(name).lower(): Value(_unquoted(value), bool(expands))
        for name, expands, value in STRING_VALUE.findall("".join(bodies))
    }
    return [(name.upper(), value) for name, value in sorted(values.items()) if value.text]


def _expanded(text: str, variables: Mapping[str, str]) -> str:
    """An unknown name stays as it is. The limit ends values that double each other."""
    return re.sub("%([^%]*)%", lambda found: variables.get(found[1].upper(), found[0]), text)[:LONGEST_VALUE]


def windows_variables(prefix: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """By their names in upper case."""
    variables = {name.upper(): text for name, text in environment.items() if name not in NOT_INHERITED}
    variables.update({name: text for name in NOT_INHERITED if (text := environment.get(f"WINE{name}"))})
    variables.update(SYSTEMDRIVE="C:", SYSTEMROOT=r"C:\windows")
    values = [value for file, key in KEYS for value in _values(prefix / file, key)]
    inherited_path = variables.get("PATH", "")
    # Wine reads the registry before wineboot and again after it, so a value may name a later one.
    for _ in range(2):
        variables["PATH"] = inherited_path
        for name, value in values:
            text = _expanded(value.text, variables) if value.expands else value.text
            variables[name] = f"{variables[name]};{text}" if name == "PATH" else text
        variables.update(FOLDERS)
    return variables
