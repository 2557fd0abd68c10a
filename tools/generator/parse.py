"""Reads an API from headers, as a 64-bit Windows compiler would see them."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from pycparser import CParser, c_ast, c_generator

from .model import Api, Function, GenerationError, Parameter
from .type_reader import TypeReader

WINDOWS_OPTIONS = ["-nostdinc", "-undef", "-std=c11", "-D_WIN32", "-D_WIN64", "-D__stdcall=", "-x", "c"]
INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long long"}
STANDARD_TYPES = {
    "size_t": "unsigned long long",
    "wchar_t": "unsigned short",
    **{f"int{bits}_t": name for bits, name in INTEGERS.items()},
    **{f"uint{bits}_t": f"unsigned {name}" for bits, name in INTEGERS.items()},
}
SYSTEM_HEADERS = {
    **dict.fromkeys(
        ["stddef.h", "stdint.h", "stdlib.h"],
        "".join(f"typedef {meaning} {name};" for name, meaning in STANDARD_TYPES.items()),
    ),
    **dict.fromkeys(["rpcsal.h", "d3d9.h", "D3D10_1.h", "D3D11_1.h"], ""),
}


def preprocess(cpp: list[str], header: Path) -> str:
    with tempfile.TemporaryDirectory() as system:
        for name, text in SYSTEM_HEADERS.items():
            Path(system, name).write_text(text)
        run = subprocess.run([*cpp, *WINDOWS_OPTIONS, "-I", system, str(header)], stdout=subprocess.PIPE)
    if run.returncode:
        raise GenerationError(f"cannot preprocess {header}")
    # pycparser 2 accepts _Alignas only behind a typedef name.
    return re.sub(r"(_Alignas\(\w+\))(\s+(?:#.*\s+)*\w+)(?=\s+\w+\s*[\[;])", r"\2 \1", run.stdout.decode())


def read_function(node: Any, types: TypeReader) -> Function:
    spell = c_generator.CGenerator().visit
    parameters = []
    for parameter in node.type.args.params if node.type.args else ():
        if isinstance(parameter, c_ast.EllipsisParam) or isinstance(parameter.type, c_ast.ArrayDecl):
            raise GenerationError(f"{node.name}: variadic and array parameters are not supported")
        if parameter.name:
            spelling = spell(parameter).removesuffix(parameter.name).strip()
            parameters.append(Parameter(parameter.name, types.read(parameter.type), spelling))
        elif spell(parameter) != "void":
            raise GenerationError(f"{node.name}: a parameter has no name")
    return Function(node.name, parameters)


def date_functions(functions: list[Function], typedef_names: list[str]) -> None:
    """Pairs the revisions of each function, in order, with the versions in its PFN typedefs."""
    versions: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for name in typedef_names:
        if match := re.fullmatch(r"PFN_(\w+)_v(\d+)(_ptds|_ptsz)?", name):
            versions[match[1], bool(match[3])].append(int(match[2]))
    if not versions:  # only the driver API has such typedefs
        return
    families: dict[tuple[str, bool], list[Function]] = defaultdict(list)
    for function in functions:
        families[function.base_name, function.per_thread].append(function)
    for key, family in families.items():
        if len(family) != len(versions[key]):
            names = ", ".join(function.name for function in family)
            raise GenerationError(f"cannot pair {names} with the versions {sorted(versions[key])}")
        for function, since in zip(sorted(family, key=lambda f: f.revision), sorted(versions[key])):
            function.since = since


def read_api(cpp: list[str], header: Path) -> Api:
    types = TypeReader()
    functions: dict[str, Function] = {}
    for node in CParser().parse(preprocess(cpp, header), str(header)).ext:
        if isinstance(node, c_ast.Typedef):
            types.define(node)
        elif isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
            functions[node.name] = read_function(node, types)
        elif isinstance(node, c_ast.Decl):
            types.read(node.type)
    date_functions(list(functions.values()), list(types.typedefs))
    own = {name: defined for name, defined in types.typedefs.items() if name not in STANDARD_TYPES}
    return Api(list(functions.values()), {**own, **types.records, **types.enums})
