"""The record of an installation. docs/installing.md describes the format; format 1 must stay readable."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from ..base import files
from ..base.errors import SetupError

FORMAT = 1
FILE_NAME = "wine-nvcuda.json"

T = TypeVar("T")


@dataclass
class InstalledFile:
    sha256: list[str] = field(default_factory=list)
    backups: list[str] = field(default_factory=list)


@dataclass
class EarlierOverride:
    value: str | None
    key_existed: bool


@dataclass
class Record:
    version: str
    complete: bool = False
    files: dict[str, InstalledFile] = field(default_factory=dict)
    earlier_override: EarlierOverride | None = None


def save(folder: Path, record: Record) -> None:
    text = json.dumps({"format": FORMAT, **asdict(record)}, indent=2)
    files.replace(folder / FILE_NAME, f"{text}\n".encode())


def load(folder: Path) -> Record | None:
    path = folder / FILE_NAME
    if not path.exists():
        return None
    try:
        data = _typed(json.loads(path.read_bytes()), dict)
        if _typed(data["format"], int) > FORMAT:
            raise SetupError(
                f"{path} has format {data['format']}, from a newer release; use that release's nvcuda-setup"
            )
        return _parse(data)
    except (ValueError, KeyError) as error:
        cause = f"no field {error}" if isinstance(error, KeyError) else error
        raise SetupError(f"{path} is damaged ({cause}); repair it, or move it away to start anew") from None


def _parse(data: dict[str, Any]) -> Record:
    record = Record(_typed(data["version"], str), _typed(data["complete"], bool))
    for name, entry in _typed(data["files"], dict).items():
        record.files[_inside(name)] = InstalledFile(
            [_typed(digest, str) for digest in _typed(_typed(entry, dict)["sha256"], list)],
            [_inside(backup) for backup in _typed(entry["backups"], list)],
        )
    if data["earlier_override"] is not None:
        override = _typed(data["earlier_override"], dict)
        value = None if override["value"] is None else _typed(override["value"], str)
        record.earlier_override = EarlierOverride(value, _typed(override["key_existed"], bool))
    return record


def _typed(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise ValueError(f"{json.dumps(value)} is not of type {kind.__name__}")
    return value


def _inside(name: object) -> str:
    path = PurePosixPath(_typed(name, str))
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in str(path):
        raise ValueError(f"{json.dumps(name)} is not a file inside the folder")
    return str(path)
