"""The generator, on small invented headers."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from generator import description, emit_pe, emit_unix, library
from generator.model import GenerationError
from generator.policy import Action

PREAMBLE = "#include <stdlib.h>\ntypedef enum { CUDA_SUCCESS, FAILED } CUresult;\n"
KEYS = {"soname": "libnew.so", "reached_by": "exports", "status": "CUresult", "text": "name", "roles": "own"}


@pytest.fixture
def generate(tmp_path):
    """Keywords change the description; None removes a key."""

    def run(declarations, rules="", error="FAILED", **keys):
        (tmp_path / "api.h").write_text(PREAMBLE + declarations)
        keys = {"header": tmp_path / "api.h", **KEYS, **keys}
        lines = ["[library]", *(f"{key} = {value}" for key, value in keys.items() if value), "[errors]"]
        lines += (f"{key} = {error}" for key in description.ERRORS)
        (tmp_path / "api.policy").write_text("\n".join([*lines, rules]))
        return {export.name: export for export in library.read(tmp_path, ["cc", "-E"]).exports}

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
    with pytest.raises(GenerationError, match=re.escape(f"cuNew: it reaches {hazard}")):
        generate(header)
    assert generate(header, rule("wrap", "cuNew"))["cuNew"].body == "wrap_cuNew"


def test_a_plain_function_needs_none(generate):
    exports = generate("CUresult cuNew(size_t size, const char *name, struct opaque **handle);")
    assert exports["cuNew"].rule.action is Action.FORWARD
    assert [p.type.size for p in exports["cuNew"].function.parameters] == [8, 8, 8]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (rule("wrap", "cuNew cuGone*"), "cuGone* matches nothing"),
        (rule("wrap", "cuNew") + rule("refuse", "cuN*", "other"), "cuNew has two rules"),
        (rule("undeclared", "cuNew"), "the headers declare cuNew"),
        (rule("guess", "cuNew"), "needs a known action"),
        ("[rule]\naction = wrap\nnames = cuNew\n", "needs reason"),
    ],
)
def test_a_wrong_rule_stops_generation(generate, rules, message):
    with pytest.raises(GenerationError, match=re.escape(message)):
        generate("CUresult cuNew(void);", rules)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"soname": None}, "[library] needs soname"),
        ({"reached_by": "magic"}, "needs reached_by, one of exports, numbers, table"),
        ({"reached_by": "table"}, "[library] needs table"),
        ({"reached_by": "table", "table": "CUresult"}, "the headers have no record CUresult"),
        ({"reached_by": "numbers", "entry": "find", "numbers": "ID_(.*)"}, "no constant matches"),
        ({"so_name": "typo"}, "[library] cannot have so_name"),
        ({"status": "signed_status"}, "a negative signed_status"),
        ({"error": "UNHEARD_OF"}, "UNHEARD_OF is no CUresult"),
        ({"unused_types": "CUresult"}, "it reaches one of unused_types (status)"),
        ({"start": "cuGone"}, "cuGone matches nothing"),
    ],
)
def test_a_wrong_description_stops_generation(generate, keys, message):
    with pytest.raises(GenerationError, match=re.escape(message)):
        generate("typedef enum { BAD = -1 } signed_status; CUresult cuNew(CUresult status);", **keys)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("cuNew(path=file)", "cuNew has no parameter file"),
        ("cuNew(file=where)", "there is no role file"),
        ("cuNew(path=n)", "path=n must be a string"),
        ("cuNew(longs=p)", "longs=p must be a pointer to a long"),
        ("cuNew(own=p.pid)", "p points to no struct with a member pid"),
        ("cuNew(path=where own=where)", "where of cuNew has two roles"),
        ("cuNew(path=where)", "it reaches a function pointer (f)"),
        ("cuNew(path=where own=f)", "it reaches a function pointer (f)"),
        ("cuNew(path=where callback=f)", "so it needs a wrapper"),
        ("cuNew(path=where callback=f to_pin=p)", "it needs size= too"),
        ("cuNew(where)", "has where in place of ROLE=PARAMETER"),
        ("cuNew(path=where", "has a stray ("),
    ],
)
def test_a_conversion_must_fit_and_cover_its_arguments(generate, names, message):
    header = "typedef void (*fn)(void); CUresult cuNew(const char *where, fn f, void *p, int n);"
    with pytest.raises(GenerationError, match=re.escape(message)):
        generate(header, rule("convert", names))


def test_a_label_covers_a_family_and_excuses_no_hazard(generate):
    header = "CUresult cuA(int n); CUresult cuB(void);"
    exports = generate(header, rule("label", "cu*(own=n)"))
    assert [len(export.roles) for export in exports.values()] == [1, 0]
    with pytest.raises(GenerationError, match="cuB has no parameter n"):
        generate(header, rule("wrap", "cu*(own=n)"))
    with pytest.raises(GenerationError, match="it reaches a path"):
        generate("CUresult cuA(const char *where);", rule("label", "cuA(path=where)"))


def test_converting_a_struct_does_not_excuse_what_else_it_holds(generate):
    for member, hazard in (
        ("long *more", "a long"),
        ("union { long a; int b; } u", "a long"),
        ("char *s", "a path"),
    ):
        with pytest.raises(GenerationError, match=f"it reaches {hazard}"):
            generate(
                f"struct a {{ long n; {member}; }}; CUresult cuA(struct a *a);",
                rule("convert", "cuA(longs=a)"),
            )


def test_a_result_can_be_a_hazard(generate):
    with pytest.raises(GenerationError, match=re.escape("it reaches a function pointer (returned)")):
        generate("typedef void (*fn)(void); fn cuA(void);")


def test_variants_get_their_versions_and_share_what_they_can(generate, tmp_path):
    def dated(*versions):
        header = "CUresult cuA_v2(size_t n); CUresult cuA(int n); CUresult cuA_v2_ptsz(size_t n);"
        header += "".join(f"typedef int PFN_cuA_v{version};" for version in versions)
        return generate(header, rule("wrap", "cuA"), dated_by=tmp_path / "api.h")

    assert {name: (e.function.since, e.body) for name, e in dated(3020, "7000_ptsz", 2000).items()} == {
        "cuA": (2000, "wrap_cuA"),
        "cuA_v2": (3020, "wrap_cuA_v2"),
        "cuA_v2_ptsz": (7000, "wrap_cuA_v2"),
    }
    for too_few in ((2000, "7000_ptsz"), ()):
        with pytest.raises(GenerationError, match="cannot pair"):
            dated(*too_few)


def test_a_rule_that_changes_the_unix_side_changes_the_interface(generate, tmp_path):
    def interface(rules):
        generate("CUresult cuThing(int a);", rules)
        command = [sys.executable, Path(library.__file__).parents[1] / "make_nvcuda", "--cpp", "cc -E"]
        subprocess.run([*command, "--version", "1.0.0", "--output", tmp_path / "out", tmp_path], check=True)
        return (tmp_path / "out/identity.c").read_text()

    assert interface("") == interface("") != interface(rule("refuse", "cuThing"))


def shared(wrapper, names):
    return rule("wrap", names) + f"wrapper = {wrapper}\n"


def test_a_shared_wrapper_gets_its_arguments_by_name(generate, tmp_path):
    header = "CUresult cuA(int n, void *p); CUresult cuB(void *q, int m); CUresult cuC(void *p, int n);"
    generate(header, shared("serve(int n, void *p)", "cuA cuB(m, &q) cuC(-1, NULL)"))
    found = library.read(tmp_path, ["cc", "-E"])
    assert "CUresult serve(struct call *call, int n, void *p);" in emit_pe.header(found)
    assert re.findall(r"serve\(&params->call, (.*)\);", emit_pe.thunks(found)) == [
        "params->n, params->p",
        "params->m, &params->q",
        "-1, NULL",
    ]


def test_an_argument_of_a_shared_wrapper_must_exist(generate, tmp_path):
    generate("CUresult cuA(int n);", shared("serve(int m)", "cuA"))
    with pytest.raises(GenerationError, match="cuA has no parameter m"):
        emit_pe.thunks(library.read(tmp_path, ["cc", "-E"]))


def test_a_dlls_own_unix_functions_are_called_but_not_exported(generate, tmp_path):
    (tmp_path / "unix_calls.h").write_text('#include "api.h"\nint unix_count(const char *any);')
    assert [export.is_unix_call for export in generate("CUresult cuA(void);").values()] == [False, True]
    found = library.read(tmp_path, ["cc", "-E"])
    assert "unix_count" not in emit_pe.module_definition(found)
    assert "function = unix_count;" in emit_unix.thunks(found)


@pytest.mark.parametrize("declaration", ["long unix_f(void);", "void unix_f(unsigned long *n);"])
def test_a_unix_function_cannot_take_a_long(generate, tmp_path, declaration):
    (tmp_path / "unix_calls.h").write_text(declaration)
    with pytest.raises(GenerationError, match="unix_f of unix_calls.h has a long"):
        generate("CUresult cuA(void);")
