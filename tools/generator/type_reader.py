"""Turns pycparser's type nodes into laid-out types."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from pycparser import c_ast

from .model import Array, Code, Enum, GenerationError, Member, Pointer, Record, Scalar, Type

SIZES = {"void": 0, "char": 1, "short": 2, "int": 4, "long": 4, "long long": 8, "float": 4, "double": 8}
OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "|": operator.or_,
    "&": operator.and_,
    "<<": operator.lshift,
}


def round_up(value: int, alignment: int) -> int:
    return -(-value // alignment) * alignment


def scalar(words: list[str]) -> Scalar:
    name = " ".join(word for word in words if word not in ("signed", "unsigned", "int")) or "int"
    if name not in SIZES:
        raise GenerationError(f"unknown type {' '.join(words)}")
    return Scalar(SIZES[name], SIZES[name] or 1, f"unsigned {name}" if "unsigned" in words else name)


class TypeReader:
    def __init__(self) -> None:
        self.typedefs: dict[str, Type] = {}
        self.records: dict[str, Record] = {}
        self.enums: dict[str, Enum] = {}
        self.constants: dict[str, int] = {}

    def define(self, node: Any) -> None:
        defined = self.typedefs[node.name] = self.read(node.type)
        if isinstance(defined, Enum) and not defined.name:
            defined.name = node.name

    def read(self, node: Any) -> Type:
        if isinstance(node, (c_ast.TypeDecl, c_ast.Typename)):
            return self.read(node.type)
        if isinstance(node, c_ast.IdentifierType):
            return self.typedefs.get(node.names[0]) or scalar(node.names)
        if isinstance(node, c_ast.PtrDecl):
            return Pointer(8, 8, self.read(node.type), "const" in getattr(node.type, "quals", ()))
        if isinstance(node, c_ast.ArrayDecl):
            element = self.read(node.type)
            return Array(element.size * self.evaluate(node.dim), element.alignment, element)
        if isinstance(node, c_ast.FuncDecl):
            return Code()
        if isinstance(node, c_ast.Enum):
            return self.read_enum(node)
        if isinstance(node, (c_ast.Struct, c_ast.Union)):
            return self.read_record(node)
        raise GenerationError(f"{node.coord}: unknown kind of type {type(node).__name__}")

    def read_enum(self, node: Any) -> Enum:
        enum = self.enums.setdefault(node.name, Enum(4, 4)) if node.name else Enum(4, 4)
        value = -1
        for enumerator in node.values.enumerators if node.values else ():
            value = self.evaluate(enumerator.value) if enumerator.value else value + 1
            enum.values[enumerator.name] = self.constants[enumerator.name] = value
        return enum

    def read_record(self, node: Any) -> Record:
        record = self.records.setdefault(node.name, Record(tag=node.name)) if node.name else Record()
        if record.members:
            return record
        for member in node.decls or ():
            if member.bitsize:
                raise GenerationError(f"{member.coord}: Windows and Linux lay out bit-fields differently")
            member_type = self.read(member.type)
            alignment = max(
                [member_type.alignment, *(self.evaluate(a.alignment) for a in member.align or ())]
            )
            offset = 0 if isinstance(node, c_ast.Union) else round_up(record.size, alignment)
            record.members.append(Member(member.name or "", member_type, offset))
            record.size = max(record.size, offset + member_type.size)
            record.alignment = max(record.alignment, alignment)
        record.size = round_up(record.size, record.alignment)
        return record

    def evaluate(self, node: Any) -> int:
        if isinstance(node, c_ast.Constant):
            return int(node.value.rstrip("uUlL"), 0)
        if isinstance(node, c_ast.ID):
            return self.constants[node.name]
        if isinstance(node, c_ast.UnaryOp) and node.op == "sizeof":
            return self.read(node.expr).size
        if isinstance(node, c_ast.UnaryOp) and node.op == "-":
            return -self.evaluate(node.expr)
        if isinstance(node, c_ast.BinaryOp) and node.op in OPERATORS:
            return OPERATORS[node.op](self.evaluate(node.left), self.evaluate(node.right))
        raise GenerationError(f"{node.coord}: cannot evaluate this constant")
