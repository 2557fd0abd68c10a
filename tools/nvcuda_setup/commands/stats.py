"""Print the call summaries that programs keep under NVCUDA_STATS=DIR."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from ..base.errors import SetupError
from ..base.terminal import complain
from ..stats import reader, table
from . import selection

JSON_FORMAT = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=selection.path, help="the folder, or one file in it")
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


def run(args: argparse.Namespace) -> int:
    paths = _stats_files(args.folder)
    processes = []
    for path in paths:
        try:
            processes.append(reader.read(path))
        except (SetupError, OSError) as error:
            complain(f"skipped {path}: {error.strerror if isinstance(error, OSError) else error}")
    processes.sort(key=lambda process: process.start_time)
    if args.json:
        print(json.dumps({"format": JSON_FORMAT, "processes": list(map(asdict, processes))}, indent=2))
    elif processes:
        print(*map(table.render, processes), sep="\n\n")
    return 0 if len(processes) == len(paths) else 1


def _stats_files(place: Path) -> list[Path]:
    if place.is_file():
        return [place]
    paths = sorted(path for path in place.iterdir() if path.suffix == ".stats")
    if not paths:
        raise SetupError(f"{place} has no *.stats file; run the program with NVCUDA_STATS set to that folder")
    return paths
