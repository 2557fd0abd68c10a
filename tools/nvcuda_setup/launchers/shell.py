"""The variables that a line of /bin/sh gives its last command, found without running anything.

shlex cannot serve: it drops the quotes that decide whether $ and ~ are expanded.
"""

from __future__ import annotations

import os
import re
from collections import ChainMap
from collections.abc import Mapping

SUBSTITUTION = r"\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`"
BRACED = r"\$\{(?:[^{}]|\{[^{}]*\})*\}"
QUOTED = rf"""'[^']*'|"(?:\\.|{SUBSTITUTION}|[^"\\`$]|\$(?!\())*"|\\."""
WORD = re.compile(rf"[;&|\n]|#.*|(?:{QUOTED}|{SUBSTITUTION}|{BRACED}|[<>]&|[^ \t;&|\n])+")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.ASCII | re.DOTALL)
PARAMETER = re.compile(r"\$\{?([A-Za-z_]\w*)(?:(:?)([-+])(.*?))?\}?", re.ASCII)
# What the shell replaces: between double quotes, in an argument, and in an assignment.
IN_QUOTES = re.compile(rf'\\[$`"\\]|{BRACED}|\$\w+|\$[(@*#?$!{{-]|`', re.ASCII)
IN_ARGUMENT = re.compile(rf"""{QUOTED}|{IN_QUOTES.pattern}|\$'|['"]""", re.ASCII)
IN_ASSIGNMENT = re.compile(rf"{IN_ARGUMENT.pattern}|(?:^|(?<=:))~[\w.-]*(?=[/:]|$)", re.ASCII)


class _NeedsRunning(Exception):
    pass


def variables(line: str, inherited: Mapping[str, str | None]) -> dict[str, str | None]:
    """The line ends where the program's name would follow. None is a value that only a run would show."""
    commands: list[list[str]] = [[]]
    for word in WORD.findall(line):
        if word in (";", "&", "|", "\n"):
            commands.append([])
        else:
            commands[-1].append(word)

    assigned: dict[str, str | None] = {}
    exported: set[str] = set()
    scope = ChainMap(assigned, inherited)  # type: ignore[arg-type]
    for words in commands[:-1]:
        if words[:1] == ["export"]:
            exported.update(word.partition("=")[0] for word in words[1:])
            assigned |= _arguments(words[1:], scope, IN_ASSIGNMENT)
        elif all(map(ASSIGNMENT.match, words)):
            assigned |= _leading(words, scope)

    found = {name: value for name, value in assigned.items() if name in exported or name in inherited}
    found |= _leading(words := commands[-1], scope)
    for start in (index + 1 for index, word in enumerate(words) if os.path.basename(word) == "env"):
        found |= _arguments(words[start:], scope, IN_ARGUMENT)
    return found


def _leading(words: list[str], scope: Mapping[str, str | None]) -> dict[str, str | None]:
    """The assignments before a command's name. Each can use the assignments before it."""
    found: dict[str, str | None] = {}
    for word in words:
        if not (assignment := ASSIGNMENT.match(word)):
            break
        found[assignment[1]] = _value(assignment[2], ChainMap(found, scope), IN_ASSIGNMENT)  # type: ignore[arg-type]
    return found


def _arguments(
    words: list[str], scope: Mapping[str, str | None], special: re.Pattern[str]
) -> dict[str, str | None]:
    """The assignments among the arguments of env or export, where NAME=value may be quoted whole."""
    found: dict[str, str | None] = {}
    for word in words:
        if assignment := ASSIGNMENT.match(word):
            found[assignment[1]] = _value(assignment[2], scope, special)
        elif assignment := ASSIGNMENT.match(word.lstrip("'\"")):
            value = _value(word, scope, IN_ARGUMENT)
            found[assignment[1]] = value and value.partition("=")[2]
    return found


def _value(text: str, scope: Mapping[str, str | None], special: re.Pattern[str]) -> str | None:
    try:
        return _expand(text, scope, special)
    except _NeedsRunning:
        return None


def _expand(text: str, scope: Mapping[str, str | None], special: re.Pattern[str]) -> str:
    def replacement(found: re.Match[str]) -> str:
        piece = found[0]
        if piece[0] == "\\":
            return piece[1]
        if piece[0] in "'\"" and len(piece) > 1:
            return piece[1:-1] if piece[0] == "'" else _expand(piece[1:-1], scope, IN_QUOTES)
        if piece[0] == "~":
            return _expand("$HOME", scope, special) if piece == "~" else os.path.expanduser(piece)
        parameter = PARAMETER.fullmatch(piece)
        if not parameter or (value := scope.get(parameter[1], "")) is None:
            raise _NeedsRunning
        name, colon, operator, word = parameter.groups()
        is_set = bool(value) if colon else name in scope
        return _expand(word, scope, special) if operator == ("+" if is_set else "-") else value

    return special.sub(replacement, text)
