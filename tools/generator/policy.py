"""The rules of a policy file, and what they make each function do."""

from __future__ import annotations

import configparser
import enum
import re
from collections import defaultdict
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from . import description
from .hazards import Hazards
from .model import Function, GenerationError
from .roles import BRIDGE_ROLES, Role, resolve, routine_for

ENTRY = re.compile(r"([^\s()]+)(?:\(([^()]*)\))?\s*")
WRAPPER = re.compile(r"(\w*)(?:\((.*)\))?")
# A parameter, its address, NULL or a number.
ARGUMENT = re.compile(r"&?\w+|-\d+")
DECLARATION = re.compile(r"(\w+)=(\w+)(?:\.([\w.]+))?")


class Action(enum.Enum):
    FORWARD = "forward"
    CALLBACK_THREAD = "callback_thread"
    CONVERT = "convert"
    WRAP = "wrap"
    REPLACE = "replace"
    REFUSE = "refuse"
    UNDECLARED = "undeclared"
    LABEL = "label"
    SLOT = "slot"
    UNIX = "unix"


class Declaration(NamedTuple):
    role: str
    parameter: str
    member: str


class Entry(NamedTuple):
    pattern: str
    declarations: list[Declaration]
    # The arguments to pass to the rule's shared wrapper.
    arguments: list[str]


@dataclass
class Rule:
    title: str
    action: Action
    reason: str = ""
    entries: list[Entry] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    wrapper: str = ""
    # The shared wrapper's parameters after `struct call *call`, as C text.
    wrapper_parameters: str = ""
    adapter: str = ""


@dataclass
class Export:
    function: Function
    rule: Rule
    # Variants with the same parameters share the first one's argument block and wrapper.
    leader: Function
    roles: dict[int, Role]  # by the parameter's position
    arguments: list[str] = field(default_factory=list)  # of the rule's shared wrapper

    @property
    def name(self) -> str:
        return self.function.name

    @property
    def block(self) -> str:
        return f"struct {self.leader.name}_params"

    @property
    def reaches_driver(self) -> bool:
        return self.rule.action in (Action.FORWARD, Action.CALLBACK_THREAD, Action.CONVERT, Action.WRAP)

    @property
    def is_unix_call(self) -> bool:
        """Whether the function is declared in the DLL's unix_calls.h, and so is no part of the API."""
        return self.rule.action is Action.UNIX

    @property
    def is_plain(self) -> bool:
        return self.rule.action is Action.FORWARD

    @property
    def has_wrapper(self) -> bool:
        return self.rule.action in (Action.WRAP, Action.REPLACE)

    @property
    def is_slot(self) -> bool:
        return self.rule.action is Action.SLOT

    @property
    def is_refused(self) -> bool:
        return self.rule.action in (Action.REFUSE, Action.UNDECLARED)

    @property
    def body(self) -> str:
        """The C function that serves the call."""
        if self.has_wrapper:
            return f"unpack_{self.name}" if self.rule.wrapper else f"wrap_{self.leader.name}"
        if self.rule.action is Action.CONVERT:
            return routine_for({role.name for role in self.roles.values()})
        if self.is_refused:
            return "refuse"
        return "forward_with_callback_thread" if self.rule.action is Action.CALLBACK_THREAD else "forward"

    def has_role(self, position: int, name: str) -> bool:
        return position in self.roles and self.roles[position].name == name


DEFAULT = Rule("default", Action.FORWARD)
NOT_IN_HEADERS = (Action.UNDECLARED, Action.SLOT)
FURTHER_KEYS = {
    Action.FORWARD: ("types",),
    Action.CONVERT: ("adapter",),
    Action.WRAP: ("wrapper", "adapter"),
    Action.REPLACE: ("wrapper",),
}


def load(path: Path) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(path.read_text(encoding="utf-8"), str(path))
    except configparser.Error as error:
        raise GenerationError(str(error)) from error
    return parser


def read_entries(title: str, text: str, wrapper_parameters: str) -> list[Entry]:
    """An entry with no arguments passes the function's parameters that have the wrapper's parameter names."""
    entries, defaults = [], re.findall(r"(\w+)(?:,|$)", wrapper_parameters)
    if rest := ENTRY.sub("", text).strip():
        raise GenerationError(f"[{title}] has a stray {rest}")
    for pattern, inside in ENTRY.findall(text):
        arguments = DECLARATION.sub("", inside).replace(",", " ").split()
        if wrong := [word for word in arguments if not defaults or not ARGUMENT.fullmatch(word)]:
            raise GenerationError(f"[{title}] has {wrong[0]} in place of ROLE=PARAMETER")
        declarations = [Declaration(*found) for found in DECLARATION.findall(inside)]
        entries.append(Entry(pattern, declarations, arguments or defaults))
    return entries


def read_rules(policy: configparser.ConfigParser) -> list[Rule]:
    rules = []
    for title in policy.sections():
        if title in description.SECTIONS:
            continue
        keys = {key: " ".join(value.split()) for key, value in policy[title].items()}
        if keys.get("action") not in [
            known.value for known in Action if known not in (Action.SLOT, Action.UNIX)
        ]:
            raise GenerationError(f"[{title}] needs a known action")
        action = Action(keys["action"])
        needed = ("action", "reason", "types" if "types" in keys and action is Action.FORWARD else "names")
        description.check_keys(title, keys, needed, ("names", *FURTHER_KEYS.get(action, ())))
        if not (wrapper := WRAPPER.fullmatch(keys.get("wrapper", ""))):
            raise GenerationError(f"[{title}] needs wrapper = NAME(PARAMETERS)")
        name, parameters = wrapper.groups("")
        entries, types = read_entries(title, keys.get("names", ""), parameters), keys.get("types", "").split()
        rules.append(
            Rule(title, action, keys["reason"], entries, types, name, parameters, keys.get("adapter", ""))
        )
    return rules


def matches(function: Function, *patterns: str) -> bool:
    """A pattern also covers the variants, such as _v2 and _ptsz, unless it ends in $."""
    names = (function.name, function.base_name)
    return f"{function.name}$" in patterns or any(fnmatchcase(name, p) for name in names for p in patterns)


class Assignment:
    """Gives each function its rule and roles, and collects every mistake on the way."""

    def __init__(self, functions: list[Function], own_roles: list[str]) -> None:
        self.functions, self.known_roles = functions, {*BRIDGE_ROLES, *own_roles}
        self.rules: dict[str, Rule] = {}
        self.roles: dict[str, dict[int, Role]] = defaultdict(dict)
        self.arguments: dict[str, list[str]] = {}
        self.problems: list[str] = []

    def add(self, rule: Rule, entry: Entry) -> None:
        found = [function for function in self.functions if matches(function, entry.pattern)]
        names = [function.name for function in found]
        if rule.action in NOT_IN_HEADERS:
            if found:
                raise GenerationError(f"the headers declare {entry.pattern}")
            names = [entry.pattern]
        if not names:
            raise GenerationError(f"{entry.pattern} matches nothing")
        for name in names if rule.action is not Action.LABEL else ():
            self.arguments[name] = entry.arguments
            if (other := self.rules.setdefault(name, rule)) is not rule:
                self.problems.append(f"{name} has two rules, [{other.title}] and [{rule.title}]")
        for declaration in entry.declarations:
            having = [function for function in found if self.declare(function, declaration)]
            # A label may cover a family whose members differ.
            if not having or (rule.action is not Action.LABEL and len(having) < len(found)):
                lacking = next(function.name for function in found if function not in having)
                raise GenerationError(f"{lacking} has no parameter {declaration.parameter}")

    def declare(self, function: Function, declaration: Declaration) -> bool:
        if declaration.role not in self.known_roles:
            raise GenerationError(f"there is no role {declaration.role}")
        for position, parameter in enumerate(function.parameters):
            if parameter.name == declaration.parameter:
                role = resolve(declaration.role, parameter, declaration.member)
                if self.roles[function.name].setdefault(position, role) != role:
                    raise GenerationError(f"{parameter.name} of {function.name} has two roles")
                return True
        return False

    def check(self, function: Function, hazards: Hazards) -> None:
        """A convert rule covers only the hazards of the arguments that it names. Other rules cover all."""
        rule, roles = self.rules.get(function.name, DEFAULT), self.roles[function.name]
        if rule is not DEFAULT and rule.action is not Action.CONVERT:
            return
        converted = {at: role.name for at, role in roles.items() if rule is not DEFAULT}
        if hazard := hazards.first(function, converted):
            raise GenerationError(f"it reaches {hazard} and has no rule for that")
        if rule is not DEFAULT:
            routine_for(set(converted.values()))


def apply(rules: list[Rule], functions: list[Function], roles: list[str], hazards: Hazards) -> list[Export]:
    """The exports, sorted by name."""
    assignment = Assignment(functions, roles)
    for rule in rules:
        for entry in rule.entries:
            try:
                assignment.add(rule, entry)
            except GenerationError as error:
                assignment.problems.append(f"[{rule.title}]: {error}")
    for function in functions:
        try:
            assignment.check(function, hazards)
        except GenerationError as error:
            assignment.problems.append(f"{function.name}: {error}")
    if assignment.problems:
        raise GenerationError("\n".join(assignment.problems))

    undeclared = [name for name, rule in assignment.rules.items() if rule.action in NOT_IN_HEADERS]
    leaders: dict[tuple[str, ...], Function] = {}
    exports = []
    for function in sorted(functions + [Function(name, []) for name in undeclared], key=lambda f: f.name):
        values = [*function.parameters, *filter(None, [function.result])]
        leader = leaders.setdefault((function.base_name, *(value.spelling for value in values)), function)
        rule = assignment.rules.get(function.name, DEFAULT)
        arguments = assignment.arguments.get(function.name, [])
        exports.append(Export(function, rule, leader, assignment.roles[function.name], arguments))
    return exports
