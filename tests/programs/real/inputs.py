"""Prints the folders of downloads that the programs with these names need; * is a wildcard."""

from __future__ import annotations

import sys
from fnmatch import fnmatch
from pathlib import Path

from .recipes import Recipe, all_recipes


def inputs_of(recipe: Recipe) -> list[str]:
    lines = Path(__file__).with_name("wheels.lock").read_text().splitlines()
    locked = dict.fromkeys(line.split()[0] for line in lines if line)
    wanted = {f"{label}{system}" for label in recipe.labels for system in ("", "-linux", "-windows")}
    return [*recipe.tools, *(label for label in locked if label in wanted)]


if __name__ == "__main__":
    chosen = [recipe for recipe in all_recipes() if any(fnmatch(recipe.name, name) for name in sys.argv[1:])]
    print(*dict.fromkeys(name for recipe in chosen for name in inputs_of(recipe)))
