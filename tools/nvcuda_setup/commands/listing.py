"""Show the prefixes that can be found, and what each has installed."""

from __future__ import annotations

import argparse

from ..base.terminal import printable
from ..install.status import describe
from ..launchers import discovery
from .selection import not_empty


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prefix", metavar="DIR", type=not_empty, help="show only this prefix")


def run(args: argparse.Namespace) -> int:
    prefixes = discovery.all_prefixes() if args.prefix is None else [discovery.prefix_at(args.prefix)]
    if not prefixes:
        print("No prefixes found. Name one with --prefix.")
    for prefix in prefixes:
        title = f"({prefix.title})" if prefix.title not in ("", prefix.name) else ""
        heading = " ".join(filter(None, (prefix.launcher, prefix.name, title)))
        print(*map(printable, (heading, str(prefix.path), describe(prefix))), sep="\n    ")
    return 0
