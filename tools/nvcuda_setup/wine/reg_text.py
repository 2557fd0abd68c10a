"""A key of strings, such as DllOverrides, in Wine's registry text: user.reg, or what reg.exe exports."""

from __future__ import annotations

import re
import time

from ..base.errors import SetupError

USER_REG_KEY = r"Software\\Wine\\DllOverrides"
EXPORTED_KEY = r"HKEY_CURRENT_USER\Software\Wine\DllOverrides"

QUOTED = r'"(?:[^"\\\n]|\\.)*"'
ESCAPES = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


class StringKey:
    """Edits values and leaves every other byte alone. A hand-edited file may repeat the key."""

    def __init__(self, text: str, key: str) -> None:
        self._key = key
        self._lines: list[str] = re.findall(r"[^\n]*\n|[^\n]+", text)
        self._newline = "\r\n" if self._lines and self._lines[0].endswith("\r\n") else "\n"

    def __str__(self) -> str:
        return "".join(self._lines)

    def exists(self) -> bool:
        return bool(self._key_lines())

    def is_empty(self) -> bool:
        has_subkey = any(line.lower().startswith(f"[{self._key.lower()}\\") for line in self._lines)
        return not has_subkey and not any(self._lines[n].lstrip()[0] in '"@' for n in self._key_lines())

    def get(self, dll: str) -> str | None:
        numbers = self._value_lines(dll)
        if not numbers:
            return None
        value = self._lines[numbers[-1]].partition("=")[2].strip()
        quoted = re.match(rf"(?:str\(2\):)?({QUOTED})", value)
        if not quoted:
            raise SetupError(f"the {dll} override is not a plain string ({value}); remove it in winecfg")
        return unquote(quoted[1])

    def set(self, dll: str, value: str | None) -> None:
        numbers = self._value_lines(dll)
        if value is None:
            self._remove(numbers)
        elif numbers:
            name = self._lines[numbers[-1]].partition("=")[0]
            self._lines[numbers[-1]] = f"{name}={_quote(value)}{self._newline}"
        else:
            if not self._lines[-1].endswith("\n"):
                self._lines[-1] += self._newline
            if not self.exists():
                self._lines += [self._newline, f"[{self._key}] {int(time.time())}{self._newline}"]
            self._lines.insert(self._key_lines()[-1] + 1, f"{_quote(dll)}={_quote(value)}{self._newline}")

    def remove_key(self) -> None:
        numbers = self._key_lines()
        self._remove(numbers + [n - 1 for n in numbers if not self._lines[n - 1].strip()])

    def _remove(self, numbers: list[int]) -> None:
        self._lines = [line for n, line in enumerate(self._lines) if n not in numbers]

    def _key_lines(self) -> list[int]:
        numbers, inside = [], False
        for number, line in enumerate(self._lines):
            if line.startswith("["):
                inside = line.lower().startswith(f"[{self._key.lower()}]")
            if inside and line.strip():
                numbers.append(number)
        return numbers

    def _value_lines(self, dll: str) -> list[int]:
        assignment = re.compile(rf'\s*"{re.escape(dll)}"\s*=', re.IGNORECASE)
        return [n for n in self._key_lines() if assignment.match(self._lines[n])]


def unquote(quoted: str) -> str:
    return re.sub(r"\\(x[0-9a-fA-F]{1,4}|[0-7]{1,3}|.)", _unescape, quoted[1:-1])


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] == "x" and code[1:]:
        return chr(int(code[1:], 16))
    return chr(int(code, 8)) if code[0] in "01234567" else ESCAPES.get(code, code)


def _quote(value: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return '"' + re.sub(r"[^ -~]", lambda match: f"\\x{ord(match[0]):04x}", escaped) + '"'
