"""The folder of our compatibility tool: its name, its users, and installs at the same time."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from launcher_files import steam_game
from nvcuda_setup.base import files
from nvcuda_setup.launchers import discovery
from nvcuda_setup.proton import tool
from setup_support import make_prefix, write

NAME = "GE-Proton10-1-nvcuda"


@pytest.fixture
def shelf(home):
    return home / ".local/share/Steam/compatibilitytools.d"


@pytest.fixture
def proton(shelf):
    return write(shelf / "GE-Proton10-1/proton", "print('the real Proton')\n").parent


@pytest.fixture
def game(shelf, proton):
    def make(number):
        prefix = steam_game(shelf.parent, number)
        write(prefix.parent / "config_info", f"10.0\n{proton}/files/share/fonts/\n")
        return prefix

    return make


def tools(shelf):
    return sorted(shelf.glob("*nvcuda*"))


def runs(folder):
    return subprocess.check_output([sys.executable, folder / "proton"], text=True) == "the real Proton\n"


def released_tool(shelf, base, *prefixes):
    """The tool is laid out as by version 0.1.0, with the folder named as the tool."""
    folder = write(shelf / NAME / "proton", "the earlier script").parent
    write(folder / "compatibilitytool.vdf", f'compatibilitytools {{ compat_tools {{ "{NAME}" {{ }} }} }}')
    (folder / "base").symlink_to(base)
    (folder / "prefixes").mkdir()
    for prefix in prefixes:
        tool._user_link(folder, prefix).symlink_to(prefix)
    return folder


@pytest.mark.parametrize("name", ["GE-Proton10-1", "UMU-Proton-9.0-4", "UMU-Latest", "proton-cachyos", "a"])
def test_umu_would_not_fall_back_on_it(setup, shelf, prefix, name):
    base = write(shelf / name / "proton", "").parent
    setup("install", "--prefix", prefix, "--proton", base)
    [made] = tools(shelf)

    def umus_order(folder):
        return [int(part) if part.isdigit() else part.lower() for part in re.split(r"(\d+)", folder.name)]

    assert not made.name.startswith(("GE-", "UMU-")) and umus_order(made) < umus_order(base)


def test_a_released_tool_is_renamed_and_stays_chosen_in_steam(setup, shelf, proton, game):
    released_tool(shelf, proton, game(1), game(2))
    mapping = f"CompatToolMapping {{ 1 {{ name {NAME} }} 2 {{ name {NAME} }} }}"
    write(
        shelf.parent / "config/config.vdf",
        f"InstallConfigStore {{ Software {{ Valve {{ Steam {{ {mapping} }} }} }} }}",
    )
    said = setup("install", "--steam", 1).out
    assert "Restart Steam" in said and "One step is left" not in said
    assert tools(shelf) == [shelf / f"_{NAME}"] and runs(tools(shelf)[0])
    assert [prefix.launch.proton for prefix in discovery.all_prefixes()] == tools(shelf) * 2
    setup("uninstall", "--steam", 1)
    assert f"Removed {NAME}" in setup("uninstall", "--steam", 2).out and not tools(shelf)


@pytest.mark.parametrize("user", ["umu", "Heroic"])
def test_a_released_tool_keeps_a_folder_that_was_chosen_by_its_path(setup, home, shelf, proton, game, user):
    other = make_prefix(home / "other")
    folder = released_tool(shelf, proton, game(1), *[other] * (user == "umu"))
    if user == "Heroic":
        settings = {"winePrefix": str(other), "wineVersion": {"type": "proton", "bin": f"{folder}/proton"}}
        write(home / ".config/heroic/GamesConfig/a.json", json.dumps({"a": settings}))
    setup("install", "--steam", 1)
    assert tools(shelf) == [folder] and runs(folder)


def test_it_stays_for_a_prefix_on_an_unplugged_disk(setup, home, shelf, proton, game):
    other = make_prefix(home / "disk/other")
    game(1)
    setup("install", "--prefix", other, "--proton", proton)
    setup("install", "--steam", 1)
    other.parent.rename(home / "unplugged")
    assert f"Kept {NAME} for {other}" in setup("uninstall", "--steam", 1).out
    assert runs(tools(shelf)[0])
    (home / "unplugged").rename(other.parent)
    assert f"Removed {NAME}" in setup("uninstall", "--prefix", other).out and not tools(shelf)


@pytest.mark.parametrize("earlier", ["none", "clean", "released with the dots"])
@pytest.mark.parametrize("path", ["../GE-Proton10-1", "../GE-Proton10-1/proton", "~/link/GE-Proton10-1"])
def test_each_path_to_a_proton_gives_one_tool(setup, home, shelf, proton, game, monkeypatch, earlier, path):
    first, _ = game(1), game(2)
    (home / "link").symlink_to(shelf)
    (shelf / "unpacked").mkdir()
    if earlier == "clean":
        setup("install", "--steam", 1)
    elif earlier != "none":
        released_tool(shelf, shelf / "unpacked/../GE-Proton10-1", first)
    monkeypatch.chdir(shelf / "unpacked")
    setup("install", "--steam", 2, "--proton", path)
    monkeypatch.chdir(home)
    (shelf / "unpacked").rmdir()
    assert len(tools(shelf)) == 1 and runs(tools(shelf)[0])


def test_installs_at_the_same_time_share_one_tool(home, proton, monkeypatch):
    symlink = os.symlink
    monkeypatch.setattr(os, "symlink", lambda *args: time.sleep(0.005) or symlink(*args))
    shelf, prefixes = home / "new shelf", [home / str(number) for number in range(6)]
    with ThreadPoolExecutor(len(prefixes)) as pool:
        [made] = set(pool.map(lambda prefix: tool.make(shelf, proton, prefix), prefixes))
        assert tool.users(made) == prefixes and runs(made)
        assert sum(pool.map(lambda prefix: tool.release(made, prefix), prefixes)) == 1
    assert not shelf.exists()


def test_writers_in_one_folder_keep_their_own_files(tmp_path, monkeypatch):
    names, all_written = "abc", threading.Barrier(3, timeout=10)
    write(tmp_path / files.UNFINISHED, "left by a writer that was killed")

    def fsync(descriptor):
        all_written.wait()
        files.discard_unfinished(tmp_path)
        all_written.wait()

    monkeypatch.setattr(os, "fsync", fsync)
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: files.replace(tmp_path / name, name.encode()), names))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict(zip(names, names))
