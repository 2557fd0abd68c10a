"""Reads the launchers' files, whole or not at all."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from ..base.errors import SetupError
from ..base.terminal import complain
from . import vdf

T = TypeVar("T")

_complain_once = cache(complain)


class Unreadable(SetupError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"cannot read {path}: {' '.join(str(cause).split())}")


class Settings:
    """A file's nested mappings. A missing key reads as empty, and a value of the wrong type is an error."""

    def __init__(self, path: Path, values: object) -> None:
        if not isinstance(values, dict) and values not in (None, ""):
            raise Unreadable(path, f"{values!r:.40} is not a mapping")
        self.path, self.values = path, values if isinstance(values, dict) else {}

    def section(self, *keys: str) -> Settings:
        return Settings(self.path, self.values.get(keys[0])).section(*keys[1:]) if keys else self

    def text(self, *keys: str) -> str:
        value = self.section(*keys[:-1]).values.get(keys[-1])
        if isinstance(value, (dict, list)) or "\0" in str(value):
            raise Unreadable(self.path, f"{keys[-1]} is not a string")
        try:
            return "" if value is None else as_file_name(str(value))
        except UnicodeError as error:
            raise Unreadable(self.path, error) from None

    def texts(self, *keys: str) -> dict[str, str]:
        section = self.section(*keys)
        return {str(key): section.text(key) for key in section.values}

    def items(self, key: str) -> list[object]:
        if not isinstance(found := self.values.get(key) or [], list):
            raise Unreadable(self.path, f"{key} is not a list")
        return found


def as_file_name(text: str) -> str:
    """The launchers' paths are UTF-8, whatever our locale is."""
    return os.fsdecode(text.encode(errors="surrogateescape"))


def skipped(error: Unreadable) -> None:
    """One unreadable file must not hide the other prefixes."""
    _complain_once(str(error))


def once(read: Callable[[], T]) -> Callable[[], T]:
    """Caches the reading of a shared file. Unlike functools.cache, it also caches an Unreadable error."""

    @cache
    def outcome() -> T | Unreadable:
        try:
            return read()
        except Unreadable as error:
            return error

    def result() -> T:
        if isinstance(found := outcome(), Unreadable):
            raise found.with_traceback(None)
        return found

    return result


def settings_text(path: Path) -> str:
    """Empty if the file is absent."""
    return as_file_name(_text(_content(path) or b""))


def read_json(path: Path) -> Settings:
    return _read(path, lambda content: json.loads(_text(content)))


def read_yaml(path: Path) -> Settings:
    if not os.path.lexists(path):
        return Settings(path, None)
    try:
        import yaml  # a build may lack PyYAML, which only Lutris and Bottles need
    except ImportError:
        raise Unreadable(path, "this needs Python's PyYAML") from None
    return _read(path, lambda content: yaml.safe_load(_text(content)), yaml.YAMLError)


def read_vdf(path: Path) -> Settings:
    return _read(path, lambda content: vdf.parse_text(_text(content)))


def read_binary_vdf(path: Path) -> Settings:
    return _read(path, vdf.parse_binary)


def _read(path: Path, parse: Callable[[bytes], object], failure: type[Exception] = ValueError) -> Settings:
    """An absent file reads as empty. For a file of 0 bytes, the parser decides whether it is damaged."""
    content = _content(path)
    try:
        return Settings(path, None if content is None else parse(content))
    except (ValueError, RecursionError, failure) as error:
        raise Unreadable(path, error if content else "it is empty") from None


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError as error:
        # A dangling link may lead to an unplugged disk, so it is an error and not an absent file.
        if isinstance(error, (FileNotFoundError, NotADirectoryError)) and not os.path.lexists(path):
            return None
        raise Unreadable(path, error.strerror) from None


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
