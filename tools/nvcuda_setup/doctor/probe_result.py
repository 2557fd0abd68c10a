"""What a run of nvcuda-doctor.exe showed. tools/doctor/doctor.c writes the lines that this reads."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .messages import Message

NO_BUDGET_MIB = 2**44


class FailedCall(NamedTuple):
    function: str
    result: int
    name: str

    def __str__(self) -> str:
        return f"{self.function} failed with {self.name or 'error'} ({self.result})"


class Gpu(NamedTuple):
    ordinal: str
    description: str | None
    failure: FailedCall | None
    kernel: str | None


@dataclass(frozen=True)
class ProbeResult:
    output: str
    log: str
    mapped: list[Path]
    status: int | None  # None if the program ran into the time limit

    def value(self, key: str) -> str | None:
        """The value on the program's last line with this key."""
        return _value(self.output, key)

    @property
    def finished(self) -> bool:
        return self.status == 0 and "\nfinished\n" in self.output

    @property
    def start_failure(self) -> FailedCall | None:
        return _failure(self.output.partition("\ngpu ")[0])

    @property
    def gpus(self) -> list[Gpu]:
        return [
            Gpu(part.partition("\n")[0], _value(part, "description"), _failure(part), _value(part, "kernel"))
            for part in self.output.split("\ngpu ")[1:]
        ]

    @property
    def pinned_budget_mib(self) -> float | None:
        found = re.search(rf"{Message.BUDGET.value}([\d.]+) MiB", self.log)
        return float(found[1]) if found else None

    @property
    def errors(self) -> list[str]:
        """The error messages that our DLLs logged."""
        return re.findall(r"err:nvcuda:\S+ ([^\r\n]*)", self.log)

    def logged(self, kind: Message) -> str | None:
        return next((message for message in self.errors if kind.value in message), None)


def _value(text: str, key: str) -> str | None:
    values: list[str] = re.findall(rf"^{key} (.*)\n?", text, re.MULTILINE)
    return values[-1] if values else None


def _failure(text: str) -> FailedCall | None:
    found = re.search(r"^failed (\w+) (-?\d+) (.*)", text, re.MULTILINE)
    return FailedCall(found[1], int(found[2]), found[3]) if found else None
