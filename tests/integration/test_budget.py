"""The pinned-memory budget as a user meets it. The conformance tests cover the accounting."""

import contextlib
import mmap
import os
import struct
import subprocess
from pathlib import Path

import pytest
from harness.hosts import scratch_prefix

OUT_OF_MEMORY = "2"
SLOT = struct.Struct("<QQii8x")  # of struct counter_file


@pytest.mark.parametrize("setting", ["8M", " 8 mib\r", '"0.0078125G"', "8388608"])
def test_a_refusal_names_the_budget_and_how_to_change_it(probe, setting):
    assert probe("pin", 8, NVCUDA_PINNED_LIMIT=setting).shown["pinned"] == "0"
    run = probe("pin", 9, NVCUDA_PINNED_LIMIT=setting)
    [line] = run.log
    assert run.shown["pinned"] == OUT_OF_MEMORY
    assert "budget of 8.0 MiB" in line and "NVCUDA_PINNED_LIMIT" in line


def test_a_bad_value_gets_a_message_and_the_default(probe):
    message, refusal = probe("pin", 1 << 30, NVCUDA_PINNED_LIMIT="1,5G").log
    assert '"1,5G"' in message and "default" in message
    [half] = probe("pin", 1 << 30, NVCUDA_PINNED_LIMIT="50%").log
    assert refusal.split()[1:] == half.split()[1:]


@contextlib.contextmanager
def holding(prefix, build, mib):
    command = [*prefix.command(build / "testbin/probe"), "pin", str(mib), "hold"]
    with subprocess.Popen(command, env=prefix.environment(), stdout=subprocess.PIPE, text=True) as holder:
        try:
            assert holder.stdout.readline() == "pinned = 0\n"
            yield holder
        finally:
            holder.kill()


def announce_exit(pid):
    """Marks the slot as a process does when it starts to end; others then wait for its memory."""
    marked = 0
    for path in Path("/dev/shm").glob(f"wine-nvcuda-pinned-{os.geteuid()}-*"):
        with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as counter:
            for offset in range(SLOT.size, len(counter), SLOT.size):
                group, pages, owner, _ = SLOT.unpack_from(counter, offset)
                if owner == pid:
                    SLOT.pack_into(counter, offset, group, pages, owner, True)
                    marked += 1
    assert marked


def test_prefixes_share_the_budget_until_a_kill(probe, build, driver_env):
    with scratch_prefix(os.environ.get("WINE", "wine"), build / "stage", driver_env) as other:
        with holding(other, build, 48):
            assert probe("pin", 17, NVCUDA_PINNED_LIMIT="64M").shown["pinned"] == OUT_OF_MEMORY
            assert probe("pin", 16, NVCUDA_PINNED_LIMIT="64M").shown["pinned"] == "0"
        assert probe("pin", 64, NVCUDA_PINNED_LIMIT="64M").shown["pinned"] == "0"


def test_a_free_lets_a_waiting_allocation_in(probe, installed, build):
    with holding(installed, build, 24) as holder:
        announce_exit(holder.pid)
        assert probe("free_beside_pin", 24, NVCUDA_PINNED_LIMIT="64M").shown["pinned"] == "0"


def test_a_shared_counter_that_cannot_be_opened_is_said_so(installed, build):
    read_only = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o ro none /dev/shm && exec "$@"', "sh"]
    if subprocess.run([*read_only, "true"]).returncode:
        pytest.skip("hiding /dev/shm needs the right to mount")
    run = installed.run(
        build / "testbin/probe", "pin", "9", env={"NVCUDA_PINNED_LIMIT": "8M"}, launcher=read_only
    )
    assert "budget of its own" in run.stderr and "/dev/shm: Read-only" in run.stderr
    assert f"pinned = {OUT_OF_MEMORY}" in run.stdout
