"""tidy.py BUILD: runs clang-tidy on our sources among the compiler commands on standard input."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

COMPILER = re.compile(r"(x86_64-w64-mingw32-)?(gcc|cc|clang) ")
OPTIONS_WITH_A_VALUE = ("-isystem", "-idirafter", "-iquote")


def find_units(commands: str) -> dict[tuple[str, bool], list[str]]:
    """The options for each source, once for Linux and once for Windows if it is built for both."""
    units: dict[tuple[str, bool], list[str]] = {}
    for command in commands.replace("\\\n", " ").splitlines():
        if not (compiler := COMPILER.match(command)):
            continue
        words = shlex.split(command)
        options = ["--target=x86_64-w64-mingw32"] if compiler[1] else []
        for before, word in zip(words, words[1:]):
            if word.startswith(("-I", "-D", "-std", *OPTIONS_WITH_A_VALUE)) or before in OPTIONS_WITH_A_VALUE:
                options.append(word)
        for word in words:
            if word.endswith(".c") and not word.startswith("obj/"):
                units.setdefault((word, bool(compiler[1])), options)
    return units


def tidy(build: str, unit: tuple[str, bool], options: list[str]) -> str:
    command = [
        "clang-tidy",
        "--quiet",
        "--header-filter=^\\.\\./(dlls|include|tests|tools)/",
        unit[0],
        "--",
        *options,
    ]
    run = subprocess.run(command, cwd=build, capture_output=True, text=True)
    return run.stdout + run.stderr if run.returncode else ""


def main() -> int:
    units = find_units(sys.stdin.read())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = [report for report in pool.map(partial(tidy, sys.argv[1]), units, units.values()) if report]
    print(*reports, f"clang-tidy: {len(units)} files, {len(reports)} with findings", sep="\n")
    return 1 if reports or not units else 0


if __name__ == "__main__":
    sys.exit(main())
