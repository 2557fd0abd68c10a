"""Takes the user's home folder and name out of the paths in a text."""

from __future__ import annotations

import contextlib
import os
import pwd
import re
from pathlib import Path


def anonymous(text: str) -> str:
    homes, names = [os.environ.get("HOME", "")], [os.environ.get("USER", ""), os.environ.get("LOGNAME", "")]
    with contextlib.suppress(KeyError):  # a container's user may have no account
        account = pwd.getpwuid(os.getuid())
        homes.append(account.pw_dir)
        names.append(account.pw_name)
    folders = [folder for home in homes if home for folder in (Path(home), Path(os.path.realpath(home)))]
    folders = [folder for folder in folders if folder.name]
    names += [folder.name for folder in folders]

    for home in sorted(map(str, folders), key=len, reverse=True):
        text = re.sub(rf"(?<![\w\\]){_any_spelling(home)}(?![\w.-])", "~", text, flags=re.IGNORECASE)
    for name in sorted(filter(None, names), key=len, reverse=True):
        text = _without_name(text, name)
    return text


def _without_name(text: str, name: str) -> str:
    """Replaces the name in paths only. A path may hold spaces, so it runs to the end of its line."""
    word = re.compile(rf"(?<![^\W_]){_any_spelling(name)}(?![^\W_])", re.IGNORECASE)
    return re.sub(r"[/\\].*", lambda path: word.sub("USER", path[0]), text)


def _any_spelling(text: str) -> str:
    """Also matches the Windows form of a path, and the escapes in Wine's log."""

    def spell(char: str) -> str:
        if char == "/":
            return r"[/\\]+"
        escaped_bytes = "".join(f"\\x{byte:02x}" for byte in os.fsencode(char))
        spellings = (char, f"\\{char}", f"\\{ord(char):04x}", escaped_bytes)
        return char if char.isascii() and char.isalnum() else f"(?:{'|'.join(map(re.escape, spellings))})"

    return "".join(map(spell, text))
