"""Say what CUDA a program has in it, and whether that runs on this machine. It runs none of the program."""

from __future__ import annotations

import argparse
import json
import shlex
from collections.abc import Iterator

from ..base.terminal import say
from ..inspection import report, summary
from ..inspection.machine import Machine, ask_driver
from ..inspection.survey import Survey
from ..inspection.verdict import Judged, judge
from ..install.runtime import version_name
from . import program_files
from .selection import place_options

JSON_FORMAT = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    program_files.add_arguments(parser)
    parser.add_argument("--verbose", action="store_true", help="also describe each file")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def run(args: argparse.Namespace) -> int:
    survey = program_files.survey(args)
    machine = ask_driver(survey.environment.variables)
    judged = judge(survey, machine)
    if args.json:
        document = {
            "format": JSON_FORMAT,
            "driver_cuda_version": version_name(machine.version) if machine.gpus else None,
            "gpus": [{"name": gpu.name, "architecture": f"sm_{gpu.architecture}"} for gpu in machine.gpus],
            "no_gpu_because": machine.problem,
            "files": [report.as_json(*each) for each in judged],
            "unreadable": [{"path": str(path), "problem": problem} for path, problem in survey.unreadable],
            "links_not_followed": list(map(str, survey.unfollowed)),
            "bundled": [str(path) for paths in survey.bundled.values() for path in paths],
            "unsupported": [{"path": str(path), "dll": dll} for path, dll in survey.unsupported],
        }
        print(json.dumps(document, indent=2))
    elif judged or survey.bundled or survey.unreadable or survey.unfollowed:
        say(*_lines(args, survey, machine, judged))
    else:
        say(program_files.NOTHING_FOUND, *summary.unsupported_rows(survey))
    return 1 if survey.unreadable else 0


def _lines(args: argparse.Namespace, survey: Survey, machine: Machine, judged: Judged) -> Iterator[str]:
    yield report.describe_machine(machine)
    if args.verbose:
        for each in judged:
            yield from ["", *report.lines(*each)]
        yield ""
    yield from summary.lines(survey, machine, judged, args.verbose)
    if judged and not args.verbose:
        yield "--verbose describes each file."
    if any(verdict.jobs for _, verdicts in judged for verdict in verdicts):
        place = [word for option, value in place_options(args).items() for word in (f"--{option}", value)]
        yield "Compiling can take minutes, unless the driver has cached the result. To do it now, run:"
        paths = [f"./{path}" if path.startswith("-") else path for path in args.paths]
        yield "  " + shlex.join(["nvcuda-setup", "warm", *place, *paths])
