"""What copies and registrations do to the program's memory."""

import itertools
import os
import re
import subprocess
import tempfile
from functools import partial

import pytest

MIB = 1 << 20


@pytest.fixture
def memory(probe):
    return partial(probe, program="host_memory")


def test_copies_use_only_the_pages_that_they_fill(memory):
    shown = memory("slices").shown
    assert shown["new mappings"] == "0" and shown["pages after copies"] == shown["pages after memset"] != "0"


@pytest.mark.parametrize(
    ("kind", "direction", "handler"),
    [
        *itertools.product(["guard", "lazy"], ["down", "up", "batch"], ["vectored"]),
        ("guard", "up", "filter"),
        ("lazy", "down", "filter"),
    ],
)
def test_the_programs_handler_makes_each_page_usable(memory, kind, direction, handler):
    run = memory("handled", kind, direction, handler, MIB)
    assert run.shown == {"result": "0", "handled pages": "256", "wrong bytes": "0", "later": "0"}
    assert run.log == []


def test_a_handler_that_unwinds_a_copy_closes_the_driver(memory):
    run = memory("unwound")
    [line] = run.log
    assert run.shown == {"later": "999"} and "faulted in cuMemcpyDtoH_v2" in line


def is_on_tmpfs(folder):
    return subprocess.check_output(["stat", "-f", "-c", "%T", folder]) == b"tmpfs\n"


def test_a_section_is_registered_or_the_cure_is_named(memory):
    run = memory("section", "none")
    if run.shown == {"registered": "1"}:
        assert run.log == []
    else:
        [line] = run.log
        assert not is_on_tmpfs(re.search('file in "(.*)"', line)[1]) and "Put that folder on tmpfs" in line


def test_a_view_of_a_file_on_tmpfs_is_registered(memory):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        run = memory("section", f"Z:{folder}/file")
    assert (run.shown, run.log) == ({"registered": "1"}, [])


def test_a_view_of_a_file_on_a_disk_is_explained(memory, tmp_path):
    if not os.major(tmp_path.stat().st_dev):
        pytest.skip("the temporary folder is on no block device")
    run = memory("section", f"Z:{tmp_path}/file")
    [line] = run.log
    assert run.shown == {"registered": "0"} and f'"{tmp_path}"' in line and "tmpfs" in line
