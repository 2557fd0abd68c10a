"""The pytest plug-in that makes a pytest run a suite of tests/run."""

from __future__ import annotations

import argparse
from collections import defaultdict
from pathlib import Path

import pytest

from .names import NoSuchTest, choose
from .report import Outcome, open_results, send


def case_name(node_id: str) -> str:
    file, _, function = node_id.partition("::")
    return f"{Path(file).stem}/{function.replace('::', '/')}"


class PytestSuite:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.results = options, open_results()
        # A test's setup, call and teardown add up to one outcome.
        self.outcomes: dict[str, Outcome] = defaultdict(Outcome)

    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        if session.testsfailed:
            return  # a file could not be imported, and pytest says why
        names = [case_name(item.nodeid) for item in items]
        try:
            chosen = choose(self.options.suite, names, self.options.choose, self.options.exclude)
        except NoSuchTest as error:
            raise pytest.UsageError(str(error)) from None
        items[:] = [item for item, name in zip(items, names) if name in chosen]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        outcome = self.outcomes[report.nodeid]
        if report.failed:
            outcome.problems.append(f"its {report.when} failed")
            outcome.log += f"{report.longreprtext}\n{report.capstdout}{report.capstderr}"
        elif report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "it is expected to fail"
            outcome.skips.append(reason.removeprefix("Skipped: "))

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        send(self.results, case_name(nodeid), self.outcomes.pop(nodeid))
