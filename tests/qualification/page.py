"""The status page. Its words are ours, but for the GPU's name and the versions."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Sequence

from harness.figures import Figure

from .machine import MOCK
from .parts import FEATURES
from .reasons import OTHER
from .results import Results, Tally

SUPERSCRIPTS = str.maketrans("0123456789,", "⁰¹²³⁴⁵⁶⁷⁸⁹˒")
ON_THE_MOCK = "**This run was on the mock driver. It says nothing about a GPU, and neither do its times.**"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (" | ".join(row) for row in rows)
    return "\n".join([" | ".join(heads), "|".join(["---"] * len(heads)), *lines])


def features_section(results: Results) -> list[str]:
    notes: dict[str, str] = {}

    def cell(tally: Tally) -> str:
        if tally.failed:
            return "**failed**"
        if tally.passed and not tally.reasons:
            return "passed"
        numbers = (notes.setdefault(reason, str(len(notes) + 1)) for reason in tally.reasons or [OTHER])
        return ("partly" if tally.passed else "not run") + ",".join(numbers).translate(SUPERSCRIPTS)

    rows = [[name, *(cell(results.tally(wine, name)) for wine in results.labels)] for name in FEATURES]
    legend = "; ".join(number.translate(SUPERSCRIPTS) + reason for reason, number in notes.items())
    return [
        "## Features",
        table(["Feature", *results.labels.values()], rows),
        *([f'"Partly": all that ran passed. {legend}.'] if notes else []),
    ]


def figure_cell(figure: Figure | None) -> str:
    if not figure:
        return "–"
    text = f"**{figure.result} missed**" if figure.is_missed else figure.result
    return f"{text} ({figure.whole_ratio})" if figure.whole_runs else text


def figures_section(results: Results) -> list[str]:
    measured = {
        results.labels[wine]: {
            figure.title: figure for record in records.values() for figure in record.figures
        }
        for wine, records in results.records.items()
    }
    columns = {label: figures for label, figures in measured.items() if figures}
    rows, others = [], 0
    for title in dict.fromkeys(title for figures in columns.values() for title in figures):
        each = [figures.get(title) for figures in columns.values()]
        found = [figure for figure in each if figure]
        first = found[0]
        if first.is_minor and not any(figure.is_missed for figure in found):
            others += bool(first.target)
            continue
        targets = "/".join(dict.fromkeys(str(figure.target or "–") for figure in found))
        base = f"{float(f'{statistics.median(first.base):.3g}'):g} {first.unit}"
        rows.append([title, base, targets, *map(figure_cell, each)])
    if not rows:
        return ["## Speed", "Nothing was measured."]
    return [
        "## Speed",
        f"Medians of {results.machine['number of rounds']} rounds, by [one method](performance.md). "
        "A figure is a ratio to Linux's, or with a sign a difference; in brackets is the whole run's ratio. "
        "A 4K frame is in ms, and its base is two bare copies.",
        table(["Work", "Base", "Target", *columns], rows),
        *([f"{others} more targets were met."] if others else []),
    ]


def status_page(results: Results) -> str:
    machine = results.machine
    paragraphs = [
        "# Status",
        *([ON_THE_MOCK] if machine["GPU"] == MOCK else []),
        f"[`make qualify`](qualifying.md) wrote this page. "
        f"Version: {machine['version']}. Tested at: {machine['commit']}. "
        f"GPU: {machine['GPU']}. Driver: {machine['driver']}. "
        f"Cores: {machine['number of cores']}.",
        *features_section(results),
        *figures_section(results),
    ]
    return "\n\n".join(paragraphs) + "\n"
