"""Steam's non-Steam programs and launch options, and the size of its library."""

import collections
import os
import subprocess
import sys
from pathlib import Path

import pytest
from launcher_files import launch_options, steam_game, steam_shortcuts
from nvcuda_setup.launchers import discovery, shell
from setup_support import SYSTEM32, TOOLS, assert_refused, make_prefix, snapshot, write

# This id's bytes include the ones that end a string and a section in shortcuts.vdf.
SHORTCUT = 0x9A000801


@pytest.fixture
def steam(home):
    return home / ".local/share/Steam"


def installed(prefix):
    return (prefix / SYSTEM32 / "nvcuda.dll").exists()


@pytest.mark.parametrize(
    ("shortcut", "number"),
    [
        ({"appid": SHORTCUT, "AppName": "Daz é", "Exe": '"/a.exe"', "tags": {"0": "x"}}, SHORTCUT),
        ({"appid": SHORTCUT, "appname": "Daz é", "exe": '"/a.exe"', "LastPlayTime": 0}, SHORTCUT),
        ({"AppName": "Daz é", "Exe": '"/a.exe"'}, 4055332873),
    ],
)
def test_a_non_steam_program(setup, steam, shortcut, number):
    prefix = make_prefix(steam / f"steamapps/compatdata/{number}/pfx")
    steam_shortcuts(steam, {"appid": SHORTCUT + 1, "AppName": "A Linux program"}, shortcut)
    steam_shortcuts(steam, account=2)
    assert setup("list").out.splitlines()[::3] == [f"Steam {number} (Daz é)"]
    setup("install", "--steam", "daz E\u0301")
    assert installed(prefix)


def test_a_list_of_shortcuts_that_is_cut_short_hides_no_prefix(setup, steam):
    game = steam_game(steam, 620)
    make_prefix(steam / f"steamapps/compatdata/{SHORTCUT}/pfx")
    path = steam_shortcuts(steam, {"appid": SHORTCUT, "AppName": "Daz"})
    whole = path.read_bytes()
    for size in range(1, len(whole)):
        write(path, whole[:size])
        assert [prefix.title for prefix in discovery.all_prefixes()] == ["", 'Jeu "é"']
    result = setup("install", "--steam", SHORTCUT)
    assert result.status == 1 and "shortcuts.vdf" in result.err
    setup("install", "--steam", 620)
    assert installed(game)


@pytest.mark.parametrize("kind", ["a game", "a game that never had another", "a shortcut"])
@pytest.mark.parametrize("value", ['"$HOME/my disk/$SteamAppId"', r"~/my\ disk/${SteamAppId}/"])
def test_a_prefix_that_launch_options_move(setup, home, steam, kind, value):
    number, options = SHORTCUT if kind == "a shortcut" else 620, f"STEAM_COMPAT_DATA_PATH={value} %command%"
    moved = make_prefix(home / f"my disk/{number}/pfx")
    if kind == "a shortcut":
        steam_shortcuts(steam, {"appid": number, "AppName": "Daz", "LaunchOptions": options})
    else:
        launch_options(steam, {number: options})
        usual = steam_game(steam, number, title="Daz")
        if kind != "a game":
            usual.rename(home / "gone")
    setup("install", "--steam", "Daz")
    assert [path.parent for path in home.rglob("system32/nvcuda.dll")] == [moved / SYSTEM32]
    assert [(prefix.launcher, prefix.path) for prefix in discovery.all_prefixes()] == [("Steam", moved)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("STEAM_COMPAT_DATA_PATH=~/unplugged %command%", "there is no folder"),
        ("STEAM_COMPAT_DATA_PATH=$(touch ~/ran)/a %command%", "only a launch of 620"),
        ('STEAM_COMPAT_DATA_PATH="$PWD/a" %command%', "only a launch of 620"),
        ("STEAM_COMPAT_DATA_PATH='~/a' %command%", "only a launch of 620"),
        ("sh -c 'cd; STEAM_COMPAT_DATA_PATH=/a exec \"$@\"' - %command%", "only a launch of 620"),
    ],
)
def test_the_usual_prefix_is_not_taken_for_one_that_has_moved(setup, home, steam, options, cause):
    steam_game(steam, 620)
    launch_options(steam, {620: options})
    before = snapshot(home)
    assert_refused(setup("install", "--steam", 620), cause)
    assert snapshot(home) == before


def test_damaged_launch_options_refuse_a_name_but_not_a_folder(setup, steam):
    prefix = steam_game(steam, 620)
    write(steam / "userdata/1/config/localconfig.vdf", "UserLocalConfigStore {")
    assert_refused(setup("install", "--steam", 620), "localconfig.vdf")
    assert str(prefix) in setup("list").out and setup("install", "--prefix", prefix).status == 0


def test_a_path_with_accents_in_a_locale_without(home, steam):
    launch_options(steam, {620: "STEAM_COMPAT_DATA_PATH=~/é %command%"})
    make_prefix(home / "é/pfx")
    ascii_only = {"HOME": str(home), "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    said = subprocess.check_output(
        [sys.executable, TOOLS / "nvcuda-setup", "list"], env=ascii_only, text=True
    )
    assert said.startswith("Steam 620\n") and said.endswith("not installed\n")


def test_launch_options_see_steams_variables_and_run_nothing(setup, home, steam):
    prefix = steam_game(steam, 620)
    launch_options(
        steam,
        {620: 'A="$STEAM_COMPAT_DATA_PATH/a" B="$(touch ~/ran "x y")" C=`id` D=$B E=~ %command% F=1'},
    )
    launch = discovery.prefix_named("620", "Steam").launch
    assert [launch.environment.get(name) for name in "ABCDEF"] == [
        f"{prefix.parent}/a",
        *[None] * 3,
        str(home),
        None,
    ]
    assert "what Steam sets B to" in setup("install", "--steam", 620).err
    assert not (home / "ran").exists()


@pytest.mark.parametrize(
    "line",
    [
        "A=$HOME/a B=${HOME}b C=$UNSET:$SET D=$ E=a$/",
        "A=~ B=~/a:~/b C=a~ D='~'/a E=\\~/a F=~nobody-at-all/a G=\"a:~/b\" H=~root/a",
        """A='$HOME "a"' B="$HOME 'a' \\$SET \\" \\a" C=a\\ b D=a"b"'c' E= F="" G=a=b H=é""",
        'A="nvcuda=n,b;nvml=n" B=a#b C="a|b&c"',
        'A=${UNSET:-~/a} B=${SET:-a} C=a${SET:+:${SET}} D=a${UNSET:+:$UNSET} E=${EMPTY-a} F="${EMPTY:-a b}"',
        "A=1 A=2$A B=$A",
        "A=1 nice env B=$A C=~/a \"D=$HOME/b c\" 'E=$SET' nice",
        "export A=~/a B=2; C=3; SET=4 && D=$C$B",
        "A=1 true 2>&1; B=1; export B; C=1 nice",
    ],
)
def test_variables_are_those_that_sh_gives(line):
    inherited = {"HOME": "/my hôme", "SET": "$HOME", "EMPTY": "", "PATH": os.environ["PATH"]}
    output = subprocess.check_output(["/bin/sh", "-c", f"{line} env -0"], env=inherited)
    given = dict(os.fsdecode(entry).split("=", 1) for entry in output.split(b"\0")[:-1])
    expected = {name: value for name, value in given.items() if name not in ("PWD", "SHLVL", "_")}
    assert inherited | shell.variables(line, inherited) == expected


@pytest.mark.parametrize("damaged", [False, True])
def test_listing_reads_each_file_once(steam, monkeypatch, damaged):
    numbers = range(1, 21)
    for number in numbers:
        steam_game(steam, number)
    mapping = "CompatToolMapping {" + "".join(f"{number} {{ name GE }} " for number in numbers) + "}"
    shared = [
        launch_options(steam, dict.fromkeys(numbers, "A=~/a %command%")),
        steam_shortcuts(steam, {"appid": SHORTCUT}),
        write(
            steam / "compatibilitytools.d/GE/compatibilitytool.vdf",
            "compatibilitytools { compat_tools { GE {} } }",
        ),
        write(
            steam / "config/config.vdf",
            f"InstallConfigStore {{ Software {{ Valve {{ Steam {{ {mapping} }} }} }} }}",
        ),
    ]
    for path in shared[:3] * damaged:
        write(path, path.read_bytes()[:-1])
    reads, read = collections.Counter(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: reads.update([path]) or read(path))
    assert len(discovery.all_prefixes()) == len(numbers)
    assert set(reads.values()) == {1} and set(shared) <= set(reads)
