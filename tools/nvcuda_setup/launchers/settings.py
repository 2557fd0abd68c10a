"""Reads the launchers' files, whole or not at all."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from ..base.errors import SetupError
from ..base.files import read_text
from ..base.terminal import complain

VDF_TOKEN = re.compile(r'\s+|//.*|\[[^\]\n]*\]|"((?:[^"\\]|\\[\s\S])*)"|([{}"])|([^\s{}"]+)')


_complain_once = cache(complain)


class Unreadable(SetupError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"cannot read {path}: {' '.join(str(cause).split())}")


class Settings:
    """Nested mappings, in which a missing key gives an empty value and a value of another kind an error."""

    def __init__(self, path: Path, values: object) -> None:
        if not isinstance(values, dict) and values not in (None, ""):
            raise Unreadable(path, f"{values!r:.40} is no mapping")
        self.path, self.values = path, values if isinstance(values, dict) else {}

    def section(self, *keys: str) -> Settings:
        return Settings(self.path, self.values.get(keys[0])).section(*keys[1:]) if keys else self

    def text(self, *keys: str) -> str:
        value = self.section(*keys[:-1]).values.get(keys[-1])
        if isinstance(value, (dict, list)) or "\0" in str(value):
            raise Unreadable(self.path, f"{keys[-1]} is no text")
        return "" if value is None else str(value)

    def texts(self, *keys: str) -> dict[str, str]:
        section = self.section(*keys)
        return {str(key): section.text(key) for key in section.values}

    def items(self, key: str) -> list[object]:
        if not isinstance(found := self.values.get(key) or [], list):
            raise Unreadable(self.path, f"{key} is no list")
        return found


def xdg_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def skipped(error: Unreadable) -> None:
    """One unreadable file must not hide the other prefixes."""
    _complain_once(str(error))


def settings_text(path: Path) -> str:
    """Empty if the file is absent."""
    try:
        return read_text(path).removeprefix("\ufeff").replace("\r\n", "\n")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise Unreadable(path, error.strerror) from None


def _read(path: Path, parse: Callable[[str], object], failure: type[Exception] = ValueError) -> Settings:
    text = settings_text(path)
    try:
        return Settings(path, parse(text) if text.strip() else None)
    except (ValueError, RecursionError, failure) as error:
        raise Unreadable(path, error) from None


def read_json(path: Path) -> Settings:
    return _read(path, json.loads)


def read_yaml(path: Path) -> Settings:
    if not os.path.lexists(path):
        return Settings(path, None)
    try:
        import yaml  # a build may have been made without it, and then needs it only for these launchers
    except ImportError:
        raise Unreadable(path, "this needs Python's PyYAML") from None
    return _read(path, yaml.safe_load, yaml.YAMLError)


def read_vdf(path: Path) -> Settings:
    """Valve's KeyValues. Keys come in lower case."""
    return _read(path, _parse_vdf)


@cache
def _parse_vdf(text: str) -> object:
    """Steam's largest files are read for each of its games."""
    return _vdf_section(VDF_TOKEN.finditer(text), None)


def _vdf_section(tokens: Iterator[re.Match[str]], end: str | None) -> dict[str, object]:
    section: dict[str, object] = {}
    key = None
    for quoted, mark, word in (token.groups() for token in tokens if token.lastindex):
        text = word or re.sub(r'\\([\\"])', r"\1", quoted or "")
        if mark and mark == end and key is None:
            return section
        if mark and (mark != "{" or key is None):
            raise ValueError(f"it has a stray {mark}")
        if key is None:
            key = text.lower()
        else:
            section[key], key = _vdf_section(tokens, "}") if mark else text, None
    if end or key is not None:
        raise ValueError("it is cut short")
    return section
