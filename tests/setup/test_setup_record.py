"""Every release must read record-format-1.json. Never change that file; add another for a new format."""

from pathlib import Path

import pytest
from setup_support import SYSTEM32, USER_REG, assert_refused, snapshot, write

FORMAT_1 = Path(__file__).with_name("record-format-1.json").read_text()


def lay_out_old_install(prefix, record):
    write(prefix / SYSTEM32 / "nvcuda.so", "old unix")
    write(prefix / SYSTEM32 / "nvcuda.dll", "old native")
    write(prefix / SYSTEM32 / "nvcuda.dll.before-wine-nvcuda.1", "theirs")
    write(prefix / SYSTEM32 / "wine-nvcuda.json", record)
    write(prefix / "user.reg", USER_REG.replace('"builtin"', '"native"'))


@pytest.mark.parametrize("upgrade_first", [False, True])
@pytest.mark.parametrize(
    "record", [FORMAT_1, "\ufeff" + FORMAT_1.replace("\n", "\r\n")], ids=["LF", "Notepad"]
)
def test_format_1_is_read(setup, prefix, record, upgrade_first):
    write(prefix / SYSTEM32 / "nvcuda.dll", "theirs")
    before = snapshot(prefix)
    lay_out_old_install(prefix, record)
    assert setup("list", "--prefix", prefix).out.endswith("wine-nvcuda 0.1.0\n")
    if upgrade_first:
        assert setup("install", "--prefix", prefix).status == 0
    setup("uninstall", "--prefix", prefix)
    assert snapshot(prefix) == before


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize(
    ("cause", "record"),
    [
        ("format 2, from a newer release", '{"format": 2}'),
        ("is damaged", FORMAT_1[:100]),
        ("is not of type dict", "[]"),
        ("no field 'backups'", FORMAT_1.replace("backups", "other")),
        ("not a file inside the folder", FORMAT_1.replace('"nvcuda.so"', '"../nvcuda.so"')),
        ("not a file inside the folder", FORMAT_1.replace('"nvcuda.dll.before', '"/nvcuda.dll.before')),
    ],
    ids=["newer", "truncated", "list", "field", "parent", "absolute"],
)
def test_an_unreadable_record_is_refused_untouched(setup, prefix, command, cause, record):
    lay_out_old_install(prefix, record)
    before = snapshot(prefix)
    assert_refused(setup(command, "--prefix", prefix), cause)
    assert cause in setup("list", "--prefix", prefix).out
    assert snapshot(prefix) == before
