"""The generator, on small invented headers."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from generator import parse, policy
from generator.model import GenerationError
from generator.policy import Action

PREAMBLE = "#include <stdlib.h>\ntypedef enum { CUDA_SUCCESS } CUresult;\n"


@pytest.fixture
def generate(tmp_path):
    def run(declarations, rules="", versions=None):
        names = re.findall(r"CUresult (cu\w+)\(", declarations)
        dated = "".join(
            f"typedef int PFN_{name};" for name in versions or [f"{name}_v1000" for name in names]
        )
        (tmp_path / "api.h").write_text(PREAMBLE + declarations + dated)
        (tmp_path / "api.policy").write_text(rules)
        api = parse.read_api(["cc", "-E"], tmp_path / "api.h")
        return api, {e.name: e for e in policy.apply(policy.read(tmp_path / "api.policy"), api.functions)}

    return run


def rule(action, names, title="rule"):
    return f"[{title}]\naction = {action}\nnames = {names}\nreason = A reason.\n"


@pytest.mark.parametrize(
    ("types", "parameter", "hazard"),
    [
        ("typedef void (*fn)(int);", "fn f", "a function pointer (f)"),
        (
            "struct b { union { int i; void (*g)(void); } u[2]; };struct a { struct a *next; struct b *b; };",
            "struct a *a",
            "a function pointer (a.b.u.g)",
        ),
        ("", "void **pfn", "a function pointer"),
        ("", "const char *where", "a path (where)"),
        ("struct a { char *log; };", "struct a a", "a path (a.log)"),
        ("enum e { DUMP_FILE };", "enum e e", "a path (DUMP_FILE)"),
        ("", "void *osHandle", "an OS handle"),
        ("", "int pid", "an OS handle"),
        ("struct a { void *win32Attributes; };", "const struct a *a", "an OS handle (a.win32Attributes)"),
        ("enum e { OPAQUE_FD };", "enum e *e", "an OS handle (OPAQUE_FD)"),
        ("struct ID3D12Fence;", "struct ID3D12Fence *f", "a Direct3D object"),
        ("", "unsigned long *n", "a long"),
        ("", "const wchar_t *name", "a wchar_t"),
        ("struct a { wchar_t text[8]; };", "struct a *a", "a wchar_t, whose size differs (a.text)"),
    ],
)
def test_a_hazard_needs_a_rule(generate, types, parameter, hazard):
    header = f"{types} CUresult cuNew({parameter});"
    with pytest.raises(GenerationError, match=re.escape(f"cuNew reaches {hazard}")):
        generate(header)
    assert generate(header, rule("wrap", "cuNew"))[1]["cuNew"].is_hand_written


def test_a_plain_function_needs_none(generate):
    _, exports = generate("CUresult cuNew(size_t size, const char *name, struct opaque **handle);")
    assert exports["cuNew"].rule.action is Action.FORWARD
    assert [p.type.size for p in exports["cuNew"].function.parameters] == [8, 8, 8]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (rule("wrap", "cuNew cuGone*"), "cuGone* matches nothing"),
        (rule("wrap", "cuNew") + rule("refuse", "cuN*", "other"), "cuNew has two rules"),
        (rule("undeclared", "cuNew"), "the headers declare cuNew"),
        (rule("guess", "cuNew"), "needs a known action"),
        ("[rule]\naction = wrap\nnames = cuNew\n", "a reason"),
    ],
)
def test_a_wrong_rule_stops_generation(generate, rules, message):
    with pytest.raises(GenerationError, match=re.escape(message)):
        generate("CUresult cuNew(void);", rules)


def test_variants_get_their_versions_and_share_what_they_can(generate):
    header = "CUresult cuA_v2(size_t n); CUresult cuA(int n); CUresult cuA_v2_ptsz(size_t n);"
    _, exports = generate(header, rule("wrap", "cuA"), ["cuA_v3020", "cuA_v7000_ptsz", "cuA_v2000"])
    found = {name: (e.function.since, e.leader.name, e.is_hand_written) for name, e in exports.items()}
    assert found == {
        "cuA": (2000, "cuA", True),
        "cuA_v2": (3020, "cuA_v2", True),
        "cuA_v2_ptsz": (7000, "cuA_v2", True),
    }
    with pytest.raises(GenerationError, match="cannot pair"):
        generate(header, versions=["cuA_v2000", "cuA_v7000_ptsz"])


def test_an_api_needs_no_version_typedefs(tmp_path):
    (tmp_path / "api.h").write_text("#include <stddef.h>\n#include <stdint.h>\nint nvOpen(uint32_t flags);")
    [function] = parse.read_api(["cc", "-E"], tmp_path / "api.h").functions
    assert (function.name, function.since) == ("nvOpen", 0)


def test_a_rule_that_changes_the_unix_side_changes_the_interface(generate, tmp_path):
    def interface(rules):
        generate("CUresult cuThing(int a);", rules)
        files = ["--header", "api.h", "--policy", "api.policy", "--protocol", "api.h", "--output", "out"]
        command = [sys.executable, Path(policy.__file__).parents[1] / "make_nvcuda", "--cpp", "cc -E"]
        subprocess.run([*command, "--version", "1.0.0", *files], cwd=tmp_path, check=True)
        return (tmp_path / "out/interface.h").read_text()

    assert interface("") == interface("") != interface(rule("refuse", "cuThing"))
