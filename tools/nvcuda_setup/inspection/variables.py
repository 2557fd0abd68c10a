"""The variables that Wine gives a Windows program, from the Unix environment and the registry."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from ..base.files import read_text
from ..wine.reg_text import QUOTED, unquote

# Wine ignores these Unix variables, and takes WINEPATH, WINETEMP and so on instead.
NOT_INHERITED = ("PATH", "PWD", "HOME", "TEMP", "TMP")
# The registry keys that hold variables, in the order in which Wine applies them.
KEYS = (
    ("system.reg", r"System\\CurrentControlSet\\Control\\Session Manager\\Environment"),
    ("user.reg", "Environment"),
    ("user.reg", "Volatile Environment"),
)
# Wine sets these after reading KEYS. It sets %ProgramFiles% too late for a registry value to use.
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
STRING_VALUE = re.compile(rf"^[ \t]*({QUOTED})[ \t]*=[ \t]*(str\(2\):)?({QUOTED})", re.MULTILINE)


def _values(path: Path, key: str) -> list[tuple[str, str, bool]]:
    """Each string's name, value and whether it is REG_EXPAND_SZ, sorted by name as wineserver does."""
    text = read_text(path) if os.access(path, os.R_OK) else ""
    bodies = re.findall(rf"\n\[{re.escape(key)}\].*((?:\n(?!\[).*)*)", text, re.IGNORECASE)
    values = {
        unquote(name).lower(): (unquote(value), bool(expands))
        for name, expands, value in STRING_VALUE.findall("".join(bodies))
    }
    return [(name.upper(), value, expands) for name, (value, expands) in sorted(values.items()) if value]


def _expanded(text: str, variables: Mapping[str, str]) -> str:
    """Expands %NAME%, and leaves unknown names. The length limit stops values that double each other."""
    return re.sub("%([^%]*)%", lambda found: variables.get(found[1].upper(), found[0]), text)[:LONGEST_VALUE]


def windows_variables(prefix: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """The program's variables, by name in upper case."""
    variables = {name.upper(): text for name, text in environment.items() if name not in NOT_INHERITED}
    variables.update({name: text for name in NOT_INHERITED if (text := environment.get(f"WINE{name}"))})
    variables.update(SYSTEMDRIVE="C:", SYSTEMROOT=r"C:\windows")
    values = [value for file, key in KEYS for value in _values(prefix / file, key)]
    inherited_path = variables.get("PATH", "")
    # Wine reads the registry before and after wineboot, so a value may refer to a later variable.
    for _ in range(2):
        variables["PATH"] = inherited_path
        for name, value, expands in values:
            text = _expanded(value, variables) if expands else value
            variables[name] = f"{variables[name]};{text}" if name == "PATH" else text
        variables.update(FOLDERS)
    return variables
