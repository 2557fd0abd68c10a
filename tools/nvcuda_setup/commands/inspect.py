"""Say what CUDA a program has in it, and whether that runs on this machine. It runs none of the program."""

from __future__ import annotations

import argparse
import json
import shlex
from collections import Counter
from collections.abc import Iterator

from ..base.terminal import printable
from ..inspection import report
from ..inspection.contents import Contents
from ..inspection.machine import Machine, ask_driver
from ..inspection.verdict import Verdict, verdicts
from . import program_files
from .selection import LAUNCHERS

JSON_FORMAT = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    program_files.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def run(args: argparse.Namespace) -> int:
    survey = program_files.survey(args)
    machine = ask_driver(survey.surroundings.environment)
    judged = [(contents, verdicts(contents, survey, machine)) for contents in survey.files]
    if args.json:
        document = {
            "format": JSON_FORMAT,
            "driver_cuda_version": machine.cuda_version if machine.gpus else None,
            "gpus": [{"name": gpu.name, "architecture": f"sm_{gpu.architecture}"} for gpu in machine.gpus],
            "no_gpu_because": machine.problem,
            "files": [report.as_json(*each) for each in judged],
            "unreadable": [{"path": str(path), "problem": problem} for path, problem in survey.unreadable],
        }
        print(json.dumps(document, indent=2))
    elif judged:
        print(*map(printable, _lines(args, machine, judged)), sep="\n")
    elif not survey.unreadable:
        print(program_files.NOTHING_FOUND)
    return 1 if survey.unreadable else 0


def _lines(
    args: argparse.Namespace, machine: Machine, judged: list[tuple[Contents, list[Verdict]]]
) -> Iterator[str]:
    yield report.describe_machine(machine)
    for each in judged:
        yield from ["", *report.lines(*each)]
    every = [verdict for _, of_file in judged for verdict in of_file]
    if judged[1:]:
        words = Counter(verdict.word for verdict in every)
        yield from [
            "",
            f"{len(judged)} files with CUDA. "
            + ", ".join(f"{word}: {count}" for word, count in words.items()).capitalize()
            + ".",
        ]
    if jobs := [job for verdict in every for job in verdict.jobs]:
        place = [
            word
            for name in ("prefix", *LAUNCHERS)
            if (value := getattr(args, name))
            for word in (f"--{name}", value)
        ]
        amount = report.amount(len(jobs), sum(job.ptx_bytes for job in jobs))
        yield from ["", f"Unless its cache has them, the driver compiles {amount}. To use all cores, run:"]
        paths = [f"./{path}" if path.startswith("-") else path for path in args.paths]
        yield "  " + shlex.join(["nvcuda-setup", "warm", *place, *paths])
