"""A type that Windows and Linux lay out differently stops the build. The two real compilers judge."""

import os
import random
import re
import shlex
import subprocess

import pytest
from generator import emit_layout, parse
from generator.model import GenerationError

WINDOWS = shlex.split(os.environ.get("PE_CC", "x86_64-w64-mingw32-gcc"))
LINUX = ["cc"]


@pytest.fixture
def header(tmp_path):
    return tmp_path / "api.h"


def read(header, text):
    header.write_text(f"#include <stddef.h>\n{text}")
    return parse.read_api([*LINUX, "-E"], str(header))


def compile_to_assembly(compiler, source):
    return subprocess.run([*compiler, "-S", "-o-", "-xc", "-"], input=source, text=True, capture_output=True)


def failed_assertions(compiler, header, api, **rules):
    source = emit_layout.assertions(str(header), api, **rules)
    errors = re.findall(r"error: (.*)", compile_to_assembly(compiler, source).stderr)
    assert all("layout of" in error for error in errors), errors
    return errors


@pytest.mark.parametrize(
    "shape",
    [
        "typedef struct { char a[sizeof(int)]; union { MEMBER b; }; _Alignas(32) size_t c; } CUmix;",
        "typedef struct { MEMBER count; } nvmlAnyPrefix_t;",
        "typedef MEMBER plain_number;",
        "struct only_a_tag { MEMBER count; };",
        "union only_a_tag { MEMBER count; char room[16]; void *aligned; };",
        # In these, the outer type has the same size on both systems.
        "struct outer { struct { MEMBER count; void *next; } items[2]; };",
        "struct outer { struct { MEMBER count; } **items; };",
        "struct outer { struct inner { MEMBER count; void *next; } first; };",
        "typedef struct { MEMBER count; } *only_a_pointer;",
        "struct outer { unsigned int flag : 1, rest : 31; MEMBER count; };",
    ],
)
@pytest.mark.parametrize(("member", "differs"), [("size_t", False), ("long", True), ("wchar_t", True)])
def test_every_type_is_checked_however_it_is_named(header, shape, member, differs):
    api = read(header, shape.replace("MEMBER", member))
    assert not failed_assertions(WINDOWS, header, api)
    assert bool(failed_assertions(LINUX, header, api)) == differs


@pytest.mark.parametrize(
    ("shape", "rule", "stops"),
    [
        ("typedef struct { long a; struct { long b; } c[2]; } T;", "converted", False),
        ("typedef struct { long a; wchar_t b[2]; } T;", "converted", True),
        ("typedef struct { long a; } T; struct holder { T inner; int b; };", "converted", True),
        ("typedef union { long a; double b; } T; struct holder { T inner; int b; };", "accepted", False),
        ("typedef union { long a; int b; } T;", "accepted", True),
    ],
)
def test_a_rule_excuses_only_the_longs_of_its_own_type(header, shape, rule, stops):
    api = read(header, shape)
    assert not failed_assertions(WINDOWS, header, api, **{rule: [api.types["T"]]})
    assert bool(failed_assertions(LINUX, header, api, **{rule: [api.types["T"]]})) == stops


@pytest.mark.parametrize(
    "members", ["char a : 1; int b : 1;", "char a; int b : 8;", "int a : 1, : 0, b : 1;"]
)
def test_a_bit_field_that_moves_stops_generation(header, members):
    with pytest.raises(GenerationError, match=r"api\.h:2.*Windows and Linux place .* differently"):
        read(header, f"struct flags {{ {members} }};")


def random_struct(choice, tag):
    """Returns the declaration, and for each member a variable in which only its bits are set."""
    members, variables = [], []
    for name in "abcd"[: choice.randint(1, 4)]:
        integer, bits = choice.choice(
            [("char", 8), ("short", 16), ("int", 32), ("int", 32), ("long long", 64)]
        )
        width = f" : {choice.randint(1, bits)}" if choice.random() < 0.7 else ""
        members.append(f"unsigned {integer} {name}{width};")
        variables.append(f"struct {tag} {tag}_{name} = {{.{name} = -1}};")
    return f"struct {tag} {{ {' '.join(members)} }};", "".join(variables)


def compiled_bytes(compiler, source):
    """The bytes of each struct's variables, by its tag."""
    sizes = {"byte": 1, "value": 2, "word": 2, "short": 2, "long": 4, "quad": 8}
    found = {}
    for tag, body in re.findall(
        r"^(s\d+)_\w:.*\n((?:\t\.(?:byte|value|word|short|long|quad|zero|space)\s.*\n)+)",
        compile_to_assembly(compiler, source).stdout,
        re.MULTILINE,
    ):
        for directive, number in re.findall(r"\.(\w+)\s+(\S+)", body):
            size = sizes.get(directive)
            data = (int(number, 0) % 256**size).to_bytes(size, "little") if size else bytes(int(number))
            found[tag] = found.get(tag, b"") + data
    return found


def test_random_bit_fields_pass_exactly_when_the_compilers_agree(header):
    choice = random.Random(1)
    structs = {f"s{i}": random_struct(choice, f"s{i}") for i in range(150)}
    everything = "\n".join(map("".join, structs.values()))
    on_windows, on_linux = compiled_bytes(WINDOWS, everything), compiled_bytes(LINUX, everything)
    alike = {tag for tag in structs if on_windows[tag] == on_linux[tag]}
    assert 30 < len(alike) < 120

    def is_generated(tag):
        try:
            return bool(read(header, structs[tag][0]))
        except GenerationError:
            return False

    generated = [tag for tag in structs if is_generated(tag)]
    api = read(header, "\n".join(structs[tag][0] for tag in generated))
    assert not failed_assertions(WINDOWS, header, api)
    stopped = re.findall(r"struct (s\d+)", " ".join(failed_assertions(LINUX, header, api)))
    assert set(generated) - set(stopped) == alike
