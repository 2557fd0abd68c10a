"""Reads the policy file and decides what each export does."""

from __future__ import annotations

import configparser
import enum
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from .hazards import first_hazard
from .model import Function, GenerationError


class Action(enum.Enum):
    FORWARD = "forward"
    WORKER = "worker"
    WRAP = "wrap"
    REPLACE = "replace"
    REFUSE = "refuse"
    UNDECLARED = "undeclared"


@dataclass
class Rule:
    title: str
    action: Action
    names: list[str]
    reason: str


@dataclass
class Export:
    function: Function
    rule: Rule
    # Variants with the same parameters share the first one's argument block and wrapper.
    leader: Function

    @property
    def name(self) -> str:
        return self.function.name

    @property
    def block(self) -> str:
        return f"struct {self.leader.name}_params"

    @property
    def reaches_driver(self) -> bool:
        return self.rule.action in (Action.FORWARD, Action.WORKER, Action.WRAP)

    @property
    def is_hand_written(self) -> bool:
        return self.rule.action in (Action.WRAP, Action.REPLACE)

    @property
    def is_refused(self) -> bool:
        return self.rule.action in (Action.REFUSE, Action.UNDECLARED)


DEFAULT = Rule("default", Action.FORWARD, [], "")


def read(path: Path) -> list[Rule]:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(path.read_text(encoding="utf-8"), str(path))
    except configparser.Error as error:
        raise GenerationError(str(error)) from error
    rules = []
    for title in parser.sections():
        action, names, reason = (parser[title].get(key, "").split() for key in ("action", "names", "reason"))
        if not names or not reason or action not in [[known.value] for known in Action]:
            raise GenerationError(f"rule [{title}] needs a known action, names and a reason")
        rules.append(Rule(title, Action(action[0]), names, " ".join(reason)))
    return rules


def assign(rules: list[Rule], functions: list[Function]) -> tuple[dict[str, Rule], list[str]]:
    assigned: dict[str, Rule] = {}
    problems = []
    for rule in rules:
        for pattern in rule.names:
            matches = [f.name for f in functions if f.name == pattern or fnmatchcase(f.base_name, pattern)]
            if rule.action is Action.UNDECLARED:
                if matches:
                    problems.append(f"rule [{rule.title}]: the headers declare {pattern}")
                matches = [pattern]
            if not matches:
                problems.append(f"rule [{rule.title}]: {pattern} matches nothing")
            for name in matches:
                if (other := assigned.setdefault(name, rule)) is not rule:
                    problems.append(f"{name} has two rules, [{other.title}] and [{rule.title}]")
    return assigned, problems


def apply(rules: list[Rule], functions: list[Function]) -> list[Export]:
    """The exports, sorted by name."""
    assigned, problems = assign(rules, functions)
    for function in functions:
        if function.name not in assigned and (hazard := first_hazard(function)):
            problems.append(f"{function.name} reaches {hazard} and has no rule")
    if problems:
        raise GenerationError("\n".join(problems))

    undeclared = [Function(name, []) for name, rule in assigned.items() if rule.action is Action.UNDECLARED]
    leaders: dict[tuple[str, ...], Function] = {}
    exports = []
    for function in sorted(functions + undeclared, key=lambda f: f.name):
        signature = (function.base_name, *(parameter.spelling for parameter in function.parameters))
        leader = leaders.setdefault(signature, function)
        exports.append(Export(function, assigned.get(function.name, DEFAULT), leader))
    return exports
