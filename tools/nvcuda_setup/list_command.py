"""Show the prefixes that can be found, and what each has installed."""

from __future__ import annotations

import argparse
import os

from . import discovery, installation, record
from .errors import SetupError
from .files import any_case
from .prefix import Prefix
from .selection import not_empty


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prefix", metavar="DIR", type=not_empty, help="show only this prefix")


def run(args: argparse.Namespace) -> int:
    prefixes = discovery.all_prefixes() if args.prefix is None else [discovery.prefix_at(args.prefix)]
    if not prefixes:
        print("No prefixes found. Name one with --prefix.")
    for prefix in prefixes:
        title = f"({prefix.title})" if prefix.title not in ("", prefix.name) else ""
        print(*filter(None, (prefix.launcher, prefix.name, title)))
        print(f"    {prefix.path}\n    {describe(prefix)}")
    return 0


def describe(prefix: Prefix) -> str:
    """One line on what the prefix has installed. Runs no Wine."""
    try:
        prefix.check()
        state = record.load(prefix.system32)
        changed = installation.changed_files(prefix.system32, state) if state else []
    except (SetupError, OSError) as error:
        return f"unusable: {error}"
    if not state:
        has_other = os.path.lexists(any_case(prefix.system32, "nvcuda.dll"))
        return "not installed; has another nvcuda.dll" if has_other else "not installed"
    installed = f"wine-nvcuda {state.version}"
    if not state.complete:
        return f"{installed}, interrupted; run install or uninstall again"
    if changed:
        return f"{installed}, but {' and '.join(changed)} changed since; run install again"
    has_hybrid = installation.HYBRID_DLL in map(str.lower, state.files)
    return f"{installed} with {installation.HYBRID_DLL}" if has_hybrid else installed
