"""Kills the installer before each of its changes to the disk, then carries on in either direction."""

import itertools
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from setup_support import SYSTEM32, USER_REG, make_prefix, make_stage, pe_file, snapshot, write

KILLED = 137
NEWER_DLLS = ["nvcuda", "nvEncodeAPI64"]
OLDER = ("0.1.0", ["nvcuda", "dropped"])


@pytest.fixture
def tmp_path():
    """In memory, since these tests replace and delete thousands of small files."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


def killed_at(step, setup, *args):
    """Whether the command got as far as that step. No clean-up code runs, as after SIGKILL."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, KILLED)
        return status == KILLED
    steps = itertools.count()

    def dying(operation):
        return lambda *operands: os._exit(KILLED) if next(steps) == step else operation(*operands)

    try:
        for name in ("rename", "replace", "unlink", "mkdir", "rmdir"):
            setattr(os, name, dying(getattr(os, name)))
        os._exit(setup(*args).status)
    finally:
        os._exit(1)


@pytest.mark.parametrize("then", ["install", "uninstall"])
@pytest.mark.parametrize("interrupted", ["install", "upgrade", "uninstall"])
@pytest.mark.parametrize("earlier", ["link and value", "our own file and no key"])
def test_every_step_can_be_interrupted(setup, home, stage, monkeypatch, earlier, interrupted, then):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # only slow here
    hybrid = ("--hybrid", write(home / "hybrid.dll", pe_file()))
    for step in itertools.count():
        prefix = make_prefix(home / ".wine")
        dll = prefix / SYSTEM32 / "nvcuda.dll"
        if earlier == "link and value":
            dll.symlink_to("../stub.dll")
            write(dll.with_name("dropped.dll"), "native dropped 0.1.0")
        else:
            write(dll.with_name("NVBRIDGE.SO"), "unix 0.2.0")
            write(prefix / "user.reg", USER_REG.replace(r"Wine\\DllOverrides", "Other"))
        before = snapshot(prefix)
        if interrupted != "install":
            make_stage(stage, *(OLDER if interrupted == "upgrade" else ("0.2.0", NEWER_DLLS)))
            assert setup("install", *hybrid).status == 0
        make_stage(stage, "0.2.0", NEWER_DLLS)

        command = ("uninstall",) if interrupted == "uninstall" else ("install", *hybrid)
        if not killed_at(step, setup, *command):
            break
        if step:
            assert "interrupted" in setup("list").out, f"step {step}"
        if then == "install":
            assert setup("install").status == 0
            assert dll.read_text() == "native 0.2.0", f"step {step}"
            assert dll.with_name("dropped.dll").exists() == (earlier == "link and value"), f"step {step}"
            assert "dropped" not in (prefix / "user.reg").read_text(), f"step {step}"
            for name in NEWER_DLLS:
                assert f'"{name.lower()}"="native,builtin"' in (prefix / "user.reg").read_text(), (
                    f"step {step}"
                )
        assert setup("uninstall").status == 0
        assert snapshot(prefix) == before, f"step {step}"
        shutil.rmtree(prefix)
    assert step >= 7


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [(KeyboardInterrupt(), 130, "interrupted"), (OSError(28, "No space left on device"), 1, "No space left")],
)
def test_ctrl_c_and_a_full_disk_give_one_line(setup, prefix, monkeypatch, error, status, message):
    def fail(descriptor):
        raise error

    before = snapshot(prefix)
    monkeypatch.setattr(os, "fsync", fail)
    result = setup("install", "--prefix", prefix)
    assert (result.status, result.err.count("\n")) == (status, 1)
    assert message in result.err
    assert snapshot(prefix) == before
