"""Picks strings out of the launchers' settings: Valve's KeyValues, and YAML as PyYAML writes it."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from ..base.files import read_text

YAML_ESCAPES = {"n": "\n", "t": "\t", "_": "\xa0"}


def xdg_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def settings_text(path: Path) -> str:
    """Empty if the file is absent. One unreadable file must not hide the launcher's other prefixes."""
    try:
        return read_text(path).removeprefix("\ufeff").replace("\r\n", "\n")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        skipped(path, str(error.strerror))
        return ""


def skipped(path: Path, reason: str) -> None:
    print(f"nvcuda-setup: skipped {path}: {reason}", file=sys.stderr)


def vdf_pairs(path: Path) -> list[tuple[str, str]]:
    """Every "key" "value" line, at any depth. Keys come in lower case."""
    string = r'"((?:[^"\\\n]|\\.)*)"'
    pairs = re.findall(rf"^[ \t]*{string}[ \t]+{string}", settings_text(path), re.MULTILINE)
    return [(key.lower(), re.sub(r"\\(.)", r"\1", value)) for key, value in pairs]


def yaml_string(text: str, *keys: str) -> str:
    """The scalar under the nested keys of block-style YAML; empty if there is none."""
    for key in keys:
        outermost = re.search(r"^( *)[^\s#]", text, re.MULTILINE)
        indent = outermost[1] if outermost else ""
        entry = rf"^{indent}{re.escape(key)}:(?!\S)(.*(?:\n(?:{indent}(?: |- ).*| *$))*)"
        found = re.search(entry, text, re.MULTILINE)
        text = found[1] if found else ""
    return _scalar(text.strip())


def _scalar(text: str) -> str:
    if quoted := re.match(r'"((?:[^"\\]|\\.)*)"', text, re.DOTALL):
        return re.sub(
            r"\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}|\n *|.)|\n *", _unescape, quoted[1]
        )
    text = re.sub(r" *\n *", " ", text)  # a long value is folded at its spaces
    if quoted := re.match(r"'((?:[^']|'')*)'", text):
        return quoted[1].replace("''", "'")
    text = text.partition(" #")[0].strip()
    return "" if text in ("null", "~") else text


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if code is None:
        return " "
    if code[0] == "\n":
        return ""
    return chr(int(code[1:], 16)) if code[1:] else YAML_ESCAPES.get(code, code)
