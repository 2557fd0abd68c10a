"""A prefix on a small disk of its own."""

import contextlib
import os
import subprocess

import pytest
from setup_support import SEVERAL_DLLS, SYSTEM32, assert_refused, make_prefix, make_stage, snapshot, write

DLL_SIZE = 200_000


@pytest.fixture
def prefix(home):
    (disk := home / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "small", disk]).returncode:
        pytest.skip("a full disk needs the right to mount one")
    write(make_prefix(disk / "prefix") / SYSTEM32 / "nvcuda.dll", "theirs")
    yield disk / "prefix"
    subprocess.run(["umount", "--lazy", disk], check=True)


def make_large_stage(stage, version):
    make_stage(stage, version, SEVERAL_DLLS)
    for dll in (stage / "native").iterdir():
        write(dll, dll.read_bytes().ljust(DLL_SIZE))


def fill_disk(prefix, room=0):
    with (prefix.parent / "filler").open("ab", buffering=0) as filler:
        with contextlib.suppress(OSError):
            while True:
                filler.write(bytes(1 << 20))
        filler.truncate(os.fstat(filler.fileno()).st_size - room)


# With two pages there is room for the record, and none for user.reg.
@pytest.mark.parametrize("room", [0, 8192])
def test_uninstall_succeeds(setup, prefix, stage, room):
    write(prefix / "user.reg", (prefix / "user.reg").read_text() + ";\n" * DLL_SIZE)
    before = snapshot(prefix)
    make_large_stage(stage, "0.1.0")
    assert setup("install", "--prefix", prefix).status == 0
    fill_disk(prefix, room)
    result = setup("uninstall", "--prefix", prefix)
    assert result.status == 0 and "Put the earlier nvcuda.dll back" in result.out
    assert snapshot(prefix) == before


@pytest.mark.parametrize("upgrade", [False, True])
def test_install_does_all_or_nothing(setup, prefix, stage, upgrade):
    if upgrade:
        assert setup("install", "--prefix", prefix).status == 0
    before = snapshot(prefix)
    make_large_stage(stage, "0.2.0")
    for room in range(0, 8 * DLL_SIZE, DLL_SIZE // 4):
        fill_disk(prefix, room)
        if not (result := setup("install", "--prefix", prefix)).status:
            break
        assert_refused(result, "No space left")
        assert snapshot(prefix) == before, room
    assert room and setup("list", "--prefix", prefix).out.endswith("wine-nvcuda 0.2.0\n")
