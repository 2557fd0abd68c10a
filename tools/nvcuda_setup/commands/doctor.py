"""Run a CUDA program in a prefix, and say what is wrong and how to fix it."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from ..base.terminal import printable
from ..doctor import bug_report, diagnosis, text
from ..doctor.examination import examine
from ..install.stage import find_stage
from . import selection

DEFAULT_SECONDS = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    selection.add_prefix_options(parser)
    parser.add_argument(
        "--report", metavar="FILE", type=selection.not_empty, help="also write a zip file for a bug report"
    )
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=seconds,
        default=DEFAULT_SECONDS,
        help="when to call it a hang (default: %(default)s)",
    )


def seconds(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError("the time must be more than 0")
    return float(text)


def run(args: argparse.Namespace) -> int:
    report = Path(os.path.expanduser(args.report)) if args.report else None
    if report:
        bug_report.check_destination(report)
    exam = examine(selection.selected_wine(args, args.timeout), find_stage(), args.timeout)
    problems = diagnosis.problems(exam)
    findings = list(text.lines(exam, problems, diagnosis.notes(exam)))
    print(*map(printable, findings), sep="\n")
    if report:
        bug_report.write(report, exam, findings)
        print(f"Wrote {printable(str(report))}.")
    return 1 if problems else 0
