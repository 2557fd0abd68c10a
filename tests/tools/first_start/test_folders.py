"""Which folders nvcuda-setup inspect reads."""

import subprocess

import pytest
from made_programs import slow, write_program
from setup_support import make_prefix

pytestmark = pytest.mark.mock_driver


def test_each_linked_folder_is_read_once(inspect, folder, tmp_path):
    own = write_program(folder / "z/a.dll", slow("a"))
    linked = write_program(tmp_path / "elsewhere/b.dll", slow("b"))
    for name, target in {
        "a": own.parent,
        "b": linked.parent,
        "c": linked.parent,
        "z/up": "..",
        "d": "d",
    }.items():
        (folder / name).symlink_to(target)
    (linked.parent / "back").symlink_to(folder)
    found = inspect(folder)
    assert [file["path"] for file in found["files"]] == [str(own), str(linked)]
    assert found["links_not_followed"] == []


def test_wines_links_out_of_a_prefix_are_passed_over(inspect, tmp_path):
    prefix = make_prefix(tmp_path / "prefix")
    inside = write_program(prefix / "drive_c/users/me/a.dll", slow("a"))
    disk = write_program(tmp_path / "disk/b.dll", slow("b")).parent
    for name, target in {
        "dosdevices/d:": disk,
        "dosdevices/z:": "/",
        "drive_c/users/me/Documents": disk,
    }.items():
        (prefix / name).symlink_to(target)
    found = inspect(prefix)
    assert [file["path"] for file in found["files"]] == [str(inside)] and found["links_not_followed"] == []


@pytest.mark.parametrize("target", ["/", ".."])
def test_a_link_to_far_more_than_the_program_is_named(command, folder, target):
    write_program(folder / "a.exe", imports=["nvcuda.dll"])
    (folder / "out").symlink_to(target)
    status, out, _ = command("inspect", folder)
    assert status == 0 and "Verdict: unknown\n" in out and f"Not followed  {folder}/out links" in out


def test_a_dll_on_an_absent_disk_is_unknown(command, folder):
    write_program(folder / "a.exe", imports=["nvcuda.dll"])
    (folder / "b.dll").symlink_to("absent/b.dll")
    status, out, err = command("inspect", folder)
    assert status == 1 and "Verdict: unknown\n" in out and "b.dll: No such file" in err


def test_folders_nested_too_deep_are_refused_and_the_rest_are_read(command, folder):
    subprocess.run(["mkdir", "-p", "d/" * 1100], cwd=folder, check=True)
    try:
        write_program(folder / ("d/" * 256) / "a.dll", slow("a"))
        status, out, err = command("inspect", folder)
    finally:
        subprocess.run(["rm", "-r", "d"], cwd=folder, check=True)  # pytest's own removal recurses
    assert status == 1 and "Verdict: needs compiling, and is unknown in part" in out
    assert err == f"nvcuda-setup: {folder}: it has folders nested more than 256 deep\n"
