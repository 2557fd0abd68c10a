"""Run a CUDA program in a prefix, and say what is wrong and how to fix it."""

from __future__ import annotations

import argparse

from ..base.terminal import say
from ..doctor import bug_report, diagnosis, text
from ..doctor.examination import examine
from ..install.stage import find_stage
from . import selection

DEFAULT_SECONDS = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    selection.add_prefix_options(parser)
    parser.add_argument(
        "--report", metavar="FILE", type=selection.path, help="also write a zip file for a bug report"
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
    if args.report:
        bug_report.check_destination(args.report)
    exam = examine(selection.selected_wine(args, args.timeout), find_stage(), args.timeout)
    problems = diagnosis.problems(exam)
    findings = list(text.lines(exam, problems, diagnosis.notes(exam)))
    say(*findings)
    if args.report:
        bug_report.write(args.report, exam, findings)
        say(f"Wrote {args.report}.")
    return 1 if problems else 0
