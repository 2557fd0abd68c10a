"""The results of one machine, which runs of different parts add to."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bench.first_start import MISSED
from harness.figures import Figure
from harness.report import Outcome

from .parts import PARTS, Job
from .reasons import LEAVE_NOTHING, NO_GPU, NOT_CHOSEN, OUT_OF_TIME, reason_for


@dataclass
class Tally:
    passed: int = 0
    failed: int = 0
    # Why some tests did not run.
    reasons: list[str] = field(default_factory=list)

    def __add__(self, other: Tally) -> Tally:
        reasons = list(dict.fromkeys(self.reasons + other.reasons))
        return Tally(self.passed + other.passed, self.failed + other.failed, reasons)


def tally_of(outcome: Outcome) -> Tally:
    if not all(problem.startswith(MISSED) for problem in outcome.problems):
        return Tally(failed=1)
    if outcome.skips:
        return Tally(reasons=list(filter(None, map(reason_for, outcome.skips))))
    left_out = list(map(reason_for, outcome.skipped_parts))
    if reasons := [reason for reason in LEAVE_NOTHING if reason in left_out]:
        return Tally(reasons=reasons)
    return Tally(passed=1, reasons=[NO_GPU] * (NO_GPU in left_out))


@dataclass
class Record:
    """Of one job on one Wine."""

    tallies: dict[str, Tally]
    figures: list[Figure] = field(default_factory=list)

    @classmethod
    def empty(cls, job: Job, *reasons: str) -> Record:
        return cls({feature: Tally(reasons=list(reasons)) for feature in job.tests})

    def add(self, job: Job, test: str, outcome: Outcome) -> None:
        for feature in job.features_of(test):
            self.tallies[feature] += tally_of(outcome)
        self.figures += outcome.figures

    def cut_short(self) -> None:
        for feature in self.tallies:
            self.tallies[feature] += Tally(reasons=[OUT_OF_TIME])

    @property
    def total(self) -> Tally:
        return sum(self.tallies.values(), Tally())


def all_jobs() -> Iterator[tuple[str, Job]]:
    for name, part in PARTS.items():
        yield from ((f"{name}/{index}", job) for index, job in enumerate(part.jobs))


@dataclass
class Results:
    machine: dict[str, str]
    # Both by the Wine's key, and the records then by the job's.
    labels: dict[str, str] = field(default_factory=dict)
    records: dict[str, dict[str, Record]] = field(default_factory=dict)

    def add_wine(self, key: str, label: str) -> None:
        if key not in self.labels:
            alike = sum(other.partition(" (")[0] == label for other in self.labels.values())
            self.labels[key] = f"{label} ({alike + 1})" if alike else label
            self.records[key] = {name: Record.empty(job, NOT_CHOSEN) for name, job in all_jobs()}

    def put(self, wine: str, job: str, record: Record) -> None:
        """A run that lacked time or something else keeps an earlier result, unless it has found a failure."""
        old, new = self.records[wine][job].total, record.total
        is_unfinished = OUT_OF_TIME in new.reasons or not new.passed
        if new.failed or not is_unfinished or not (old.failed or old.passed > new.passed):
            self.records[wine][job] = record

    def tally(self, wine: str, feature: str) -> Tally:
        return sum((record.tallies.get(feature, Tally()) for record in self.records[wine].values()), Tally())

    def save(self, path: Path) -> None:
        replace_file(path, json.dumps(asdict(self)))


def replace_file(path: Path, text: str) -> None:
    """A kill leaves the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (new := path.with_name(f"{path.name}.new")).write_text(text, encoding="utf-8")
    new.replace(path)


def load_results(path: Path, machine: dict[str, str]) -> Results:
    """Raises ValueError if the file is of another machine or build, or is damaged."""
    if not path.exists():
        return Results(machine)
    try:
        saved = json.loads(path.read_text())
        earlier = saved["machine"]
        # A commit that changes only docs or tests leaves the product as it was. The page names each.
        if unlike := [key for key in machine if key != "commit" and earlier.get(key) != machine[key]]:
            raise ValueError(f"{path} has results with another {', '.join(unlike)}")
        commits = dict.fromkeys([*earlier["commit"].split(", "), machine["commit"]])
        records = {
            wine: {
                job: Record(
                    {feature: Tally(**tally) for feature, tally in record["tallies"].items()},
                    list(map(Figure.from_json, record["figures"])),
                )
                for job, record in jobs.items()
            }
            for wine, jobs in saved["records"].items()
        }
        return Results({**machine, "commit": ", ".join(commits)}, saved["labels"], records)
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged") from error
