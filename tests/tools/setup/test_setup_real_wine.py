"""Under the Wine that $WINE names: which DLL loads, and what the registry says."""

import os
import shutil
import subprocess

import pytest
from harness.hosts import scratch_prefix
from nvcuda_setup.wine.server import find_server
from setup_support import SEVERAL_DLLS, assert_refused, make_stage, make_wine, write

WINE = os.environ.get("WINE", "wine")
COMPILER = "x86_64-w64-mingw32-gcc"
KEY = r"HKCU\Software\Wine\DllOverrides"
OURS, STUB = 41, 42
PROBE = """#include <windows.h>
int main(void) { HMODULE dll = LoadLibraryA("nvcuda.dll"); return dll ? GetProcAddress(dll, "who")() : 1; }
"""

pytestmark = pytest.mark.skipif(
    not (shutil.which(WINE) and shutil.which(COMPILER)), reason=f"needs {WINE} and {COMPILER}"
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")

    def compile_to(name, source, *flags):
        subprocess.run(
            [COMPILER, *flags, "-xc", "-", "-o", write(folder / name, "")], input=source.encode(), check=True
        )

    compile_to("probe.exe", PROBE)
    for name, answer in (("ours.dll", OURS), ("stub/x86_64-windows/nvcuda.dll", STUB)):
        compile_to(name, f"__declspec(dllexport) int who(void) {{ return {answer}; }}", "-shared")
    with (folder / "stub/x86_64-windows/nvcuda.dll").open("r+b") as stub:
        stub.seek(0x40)
        stub.write(b"Wine builtin DLL".ljust(32, b"\0"))
    return folder


@pytest.fixture(scope="module")
def booted():
    with scratch_prefix(WINE, None) as wine:
        yield wine


@pytest.fixture
def wine(booted, built, stage, setup):
    """A running prefix in which a builtin stub is on WINEDLLPATH and linked from system32."""
    if not find_server(booted.path):
        booted.boot()
    booted.run("reg", "delete", KEY, "/f")
    shutil.copy(built / "ours.dll", stage / "native/nvcuda.dll")
    booted.env["WINEDLLPATH"] = str(built / "stub")
    (booted.system32 / "nvcuda.dll").symlink_to(built / "stub/x86_64-windows/nvcuda.dll")
    yield booted
    for leftover in booted.system32.glob("*nvcuda*"):
        leftover.unlink()


def exported(wine):
    assert wine.run("reg", "export", r"HKCU\Software\Wine", r"C:\wine.reg", "/y").status == 0
    return (wine.path / "drive_c/wine.reg").read_text(encoding="utf-16")


def test_under_a_running_server_the_override_beats_a_builtin_stub(setup, wine, built, home, monkeypatch):
    before = exported(wine)
    assert wine.run(built / "probe").status == STUB
    monkeypatch.setenv("LC_ALL", "ja_JP.UTF-8")

    assert setup("install", "--prefix", wine.path, "--wine", wine.wine).status == 0
    assert wine.run(built / "probe").status == OURS
    assert wine.run(built / "probe", env={"WINEDLLOVERRIDES": "nvcuda=b"}).status == STUB  # as Proton sets it
    wine.run("reg", "delete", KEY, "/v", "nvcuda", "/f")
    assert wine.run(built / "probe").status == STUB

    assert setup("install", "--prefix", wine.path, "--wine", wine.wine).status == 0
    assert setup("uninstall", "--prefix", wine.path, "--wine", wine.wine).status == 0
    assert exported(wine) == before
    assert (wine.system32 / "nvcuda.dll").is_symlink()


@pytest.mark.parametrize("value", ["", 'b, é "%PATH%" \\'])
def test_an_earlier_value_returns_with_another_wine_first_on_path(setup, wine, home, monkeypatch, value):
    wine.run("reg", "add", KEY, "/v", "NVCUDA", "/d", value, "/f")
    before = exported(wine)
    other = make_wine(home / "other")
    monkeypatch.setenv("PATH", f"{other.parent}:{os.environ['PATH']}")

    assert_refused(setup("install", "--prefix", wine.path, "--wine", other), "would update the prefix")
    assert setup("install", "--prefix", wine.path).status == 0
    assert '"NVCUDA"="native,builtin"' in exported(wine)
    assert setup("uninstall", "--prefix", wine.path).status == 0
    assert exported(wine) == before
    assert not list(home.rglob("*.ran"))


def test_several_overrides_are_set_and_restored_under_a_running_server(setup, wine, stage):
    make_stage(stage, dlls=SEVERAL_DLLS)
    wine.run("reg", "add", KEY, "/v", "nvml", "/d", "builtin", "/f")
    before = exported(wine)
    assert setup("install", "--prefix", wine.path, "--wine", wine.wine).status == 0
    assert [dll for dll in SEVERAL_DLLS if f'"{dll.lower()}"="native,builtin"' in exported(wine)] == list(
        SEVERAL_DLLS
    )
    assert setup("uninstall", "--prefix", wine.path, "--wine", wine.wine).status == 0
    assert exported(wine) == before


def test_wine_honours_an_edit_of_user_reg(setup, wine, built):
    wine.run("reg", "add", KEY, "/v", "nvcuda", "/d", "builtin", "/f")
    wine.stop()
    assert setup("install", "--prefix", wine.path).status == 0
    assert not find_server(wine.path)
    wine.boot()
    assert wine.run(built / "probe").status == OURS
    assert setup("uninstall", "--prefix", wine.path, "--wine", wine.wine).status == 0
    assert '"nvcuda"="builtin"' in exported(wine)
