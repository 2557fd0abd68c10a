"""Every release must read each record-format-N.json. Never change one; add another for a new format."""

import json
from pathlib import Path

import pytest
from setup_support import SEVERAL_DLLS, SYSTEM32, USER_REG, assert_refused, make_stage, snapshot, write

FORMAT_1, FORMAT_2 = (Path(__file__).with_name(f"record-format-{n}.json").read_text() for n in (1, 2))
OLD_BACKUP, NEW_BACKUP = "nvcuda.dll.before-wine-nvcuda.1", "before-wine-nvcuda.1.nvcuda.dll.saved"
NO_KEY = USER_REG.replace(r"Wine\\DllOverrides", "Other")


def lay_out_old_install(prefix, record):
    write(prefix / SYSTEM32 / "nvcuda.so", "old unix")
    write(prefix / SYSTEM32 / "nvcuda.dll", "old native")
    write(prefix / SYSTEM32 / OLD_BACKUP, "theirs")
    write(prefix / SYSTEM32 / "wine-nvcuda.json", record)
    overrides = '"native"'
    if "nvml" in record:
        write(prefix / SYSTEM32 / "nvml.dll", "old nvml")
        write(prefix / "drive_c/Program Files/NVIDIA Corporation/NVSMI/nvml.dll", "old nvml")
        overrides += '\n"nvml"="native"'
    write(prefix / "user.reg", USER_REG.replace('"builtin"', overrides))


@pytest.mark.parametrize("upgrade_first", [False, True])
@pytest.mark.parametrize(
    "record",
    [FORMAT_1, "\ufeff" + FORMAT_1.replace("\n", "\r\n"), FORMAT_2],
    ids=["1", "1 from Notepad", "2"],
)
def test_every_format_is_read(setup, prefix, stage, record, upgrade_first):
    write(prefix / SYSTEM32 / "nvcuda.dll", "theirs")
    before = snapshot(prefix)
    lay_out_old_install(prefix, record)
    old = snapshot(prefix)
    assert setup("list", "--prefix", prefix).out.endswith("wine-nvcuda 0.1.0\n")
    assert snapshot(prefix) == old
    if upgrade_first:
        make_stage(stage, "0.2.0", SEVERAL_DLLS)
        assert setup("install", "--prefix", prefix).status == 0
    setup("uninstall", "--prefix", prefix)
    assert snapshot(prefix) == before


def test_an_upgrade_of_format_1_writes_format_2(setup, prefix, stage):
    lay_out_old_install(prefix, FORMAT_1)
    make_stage(stage, dlls=["nvcuda", "nvml"])
    for name, content in {
        "x86_64-unix/nvbridge.so": "unix",
        "native/nvcuda.dll": "native",
        "native/nvml.dll": "nvml",
    }.items():
        write(stage / name, f"old {content}")
    assert setup("install", "--prefix", prefix).status == 0
    written = json.loads((prefix / SYSTEM32 / "wine-nvcuda.json").read_text())
    assert (prefix / SYSTEM32 / "nvidia-smi.exe").exists()
    written["files"] = {name: entry for name, entry in written["files"].items() if "nvidia-smi" not in name}
    assert written == json.loads(FORMAT_2.replace(OLD_BACKUP, NEW_BACKUP).replace("nvcuda.so", "nvbridge.so"))
    assert not (prefix / SYSTEM32 / "nvcuda.so").exists()
    assert (prefix / SYSTEM32 / NEW_BACKUP).read_text() == "theirs" and not (
        prefix / SYSTEM32 / OLD_BACKUP
    ).exists()


@pytest.mark.parametrize("upgrade_first", [False, True])
def test_a_key_that_format_1_made_is_removed(setup, prefix, stage, upgrade_first):
    record = {**json.loads(FORMAT_1), "earlier_override": {"value": None, "key_existed": False}}
    lay_out_old_install(prefix, json.dumps(record))
    write(prefix / "user.reg", NO_KEY + '\n[Software\\\\Wine\\\\DllOverrides] 1\n"nvcuda"="native"\n')
    if upgrade_first:
        make_stage(stage, "0.2.0", SEVERAL_DLLS)
        assert setup("install", "--prefix", prefix).status == 0
    assert setup("uninstall", "--prefix", prefix).status == 0
    assert (prefix / "user.reg").read_text() == NO_KEY


def test_format_1_without_an_override_touches_none(setup, prefix):
    lay_out_old_install(prefix, json.dumps({**json.loads(FORMAT_1), "earlier_override": None}))
    user_reg = (prefix / "user.reg").read_text()
    assert setup("uninstall", "--prefix", prefix).status == 0
    assert (prefix / "user.reg").read_text() == user_reg
    assert (prefix / SYSTEM32 / "nvcuda.dll").read_text() == "theirs"


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize(
    ("cause", "record"),
    [
        ("format 3, from a newer release", '{"format": 3}'),
        ("is damaged", FORMAT_1[:100]),
        ("is not of type dict", "[]"),
        ("no field 'backups'", FORMAT_1.replace("backups", "other")),
        ("not a file inside the folder", FORMAT_1.replace('"nvcuda.so"', '"../nvcuda.so"')),
        ("not a file inside the folder", FORMAT_1.replace('"nvcuda.dll.before', '"/nvcuda.dll.before')),
        ("no field 'earlier_overrides'", FORMAT_1.replace('"format": 1', '"format": 2')),
        ("not the name of a DLL", FORMAT_2.replace('"nvml":', '"nvml /f":')),
        ("is not of type str", FORMAT_2.replace('"builtin"', "1")),
    ],
    ids=["newer", "truncated", "list", "field", "parent", "absolute", "renumbered", "DLL", "value"],
)
def test_an_unreadable_record_is_refused_untouched(setup, prefix, command, cause, record):
    lay_out_old_install(prefix, record)
    before = snapshot(prefix)
    assert_refused(setup(command, "--prefix", prefix), cause)
    assert cause in setup("list", "--prefix", prefix).out
    assert snapshot(prefix) == before
