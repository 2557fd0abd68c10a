"""Trees laid out as Steam, Proton, Bottles and Lutris write them. No launcher runs."""

import contextlib
import sqlite3

import pytest
from nvcuda_setup.launchers import bottles, lutris, steam
from nvcuda_setup.launchers.settings import yaml_string
from setup_support import SYSTEM32, assert_refused, make_prefix, make_wine, snapshot, write


def installed(prefix):
    return (prefix / SYSTEM32 / "nvcuda.dll").read_text() == "native 0.1.0"


def yaml_quoted(path):
    return '"' + str(path).encode("ascii", "backslashreplace").decode() + '"'


def steam_game(library, appid, steamapps="steamapps"):
    write(library / steamapps / f"appmanifest_{appid}.acf", '"AppState"\n{\n\t"name"\t\t"Jeu \\"é\\""\n}\n')
    return make_prefix(library / steamapps / f"compatdata/{appid}/pfx")


def lutris_game(data, config, slug, title, settings, runner="wine"):
    write(config / f"games/{slug}-1700000000.yml", settings)
    data.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(data / "pga.db")) as database, database:
        database.execute(
            "CREATE TABLE IF NOT EXISTS games (name TEXT, slug TEXT, runner TEXT, configpath TEXT)"
        )
        database.execute("INSERT INTO games VALUES (?, ?, ?, ?)", (title, slug, runner, f"{slug}-1700000000"))


@pytest.mark.parametrize(
    "folder",
    [
        ".steam/steam",
        ".local/share/Steam",
        ".var/app/com.valvesoftware.Steam/.local/share/Steam",
        "snap/steam/common/.local/share/Steam",
    ],
)
def test_each_kind_of_steam(setup, home, folder):
    prefix = steam_game(home / folder, 620)
    assert "PROTON_DISABLE_NVAPI=1" in setup("install", "--steam", "620").out
    assert installed(prefix)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "entry",
    ['"1"\t\t"PATH"', '"1"\n\t{\n\t\t"path"\t\t"PATH"\n\t\t"apps"\n\t\t{\n\t\t\t"620"\t\t"123"\n\t\t}\n\t}'],
    ids=["old format", "new format"],
)
def test_a_game_in_another_steam_library(setup, home, entry, newline):
    prefix = steam_game(home / "Disque é", 620, "SteamApps")
    entries = "\n\t".join(entry.replace("PATH", str(home / name)) for name in ("unplugged", "Disque é"))
    text = '"libraryfolders"\n{\n\t' + entries + "\n}\n"
    write(home / ".local/share/Steam/steamapps/libraryfolders.vdf", text.replace("\n", newline))
    setup("install", "--steam", 'jeu "É"')
    assert installed(prefix)


@pytest.mark.parametrize("args", [("--steam", "{}/"), ("--prefix", "{}"), ("--prefix", "{}/pfx/")])
def test_a_compatdata_folder_whose_files_link_into_proton(setup, home, args):
    prefix = steam_game(home / "library", 620)
    proton = home / "library/steamapps/common/Proton 9.0 (Beta)/files"
    wine = make_wine(proton, dlls="lib64/wine")
    stub = write(proton / "lib64/wine/x86_64-windows/nvcuda.dll", "stub")
    (prefix / SYSTEM32 / "nvcuda.dll").symlink_to(stub)
    write(prefix.parent / "config_info", f"9.0-203\n{proton}/share/fonts/\n{proton}/lib/\n")
    before = snapshot(home)

    assert "Proton" in setup("install", args[0], args[1].format(prefix.parent)).out
    assert installed(prefix)
    assert stub.read_text() == "stub"
    assert steam.compatdata_prefix(prefix.parent).launcher_wine == wine
    setup("uninstall", args[0], args[1].format(prefix.parent))
    assert snapshot(home) == before


def test_unknown_and_ambiguous_steam_games(setup, home):
    assert_refused(setup("install", "--steam", "620"), "start the game once")
    steam_game(home / ".local/share/Steam", 620)
    (home / ".steam").mkdir()
    (home / ".steam/steam").symlink_to(home / ".local/share/Steam")
    assert setup("install", "--steam", "620").status == 0
    steam_game(home / ".var/app/com.valvesoftware.Steam/.local/share/Steam", 620)
    assert_refused(setup("install", "--steam", "620"), "several prefixes")


@pytest.mark.parametrize("data", [".local/share", ".var/app/com.usebottles.bottles/data", "xdg"])
@pytest.mark.parametrize("place", ["default", "custom shelf", "placeholder"])
def test_bottles(setup, home, monkeypatch, data, place):
    if data == "xdg":
        monkeypatch.setenv("XDG_DATA_HOME", str(home / data))
    base = home / data / "bottles"
    prefix = make_prefix((base / "bottles" if place == "default" else home / "elsewhere") / "Daz-Studio")
    write(
        prefix / "bottle.yml", "Arch: win64\nLinks:\n    Name: other\nName: Daz Studio\nRunner: soda-9.0-1\n"
    )
    if place == "custom shelf":
        write(base / "data.yml", f"custom_bottles_path: {yaml_quoted(prefix.parent)}\nnotifications: []\n")
    elif place == "placeholder":
        write(base / "bottles/Daz-Studio/placeholder.yml", f"Path: {yaml_quoted(prefix)}\r\n")
    wine = make_wine(base / "runners/soda-9.0-1")

    setup("install", "--bottle", "daz studio")
    assert installed(prefix)
    assert [found.launcher_wine for found in bottles.prefixes()] == [wine]


@pytest.mark.parametrize(
    ("data", "config"),
    [
        (".local/share", ".config"),
        (".local/share", ".local/share"),
        (".var/app/net.lutris.Lutris/data", ".var/app/net.lutris.Lutris/config"),
        (".var/app/net.lutris.Lutris/data", ".var/app/net.lutris.Lutris/data"),
    ],
)
def test_lutris(setup, home, data, config):
    data, config = home / data / "lutris", home / config / "lutris"
    daz, other = make_prefix(home / "Games/daz"), make_prefix(home / "Games/other")
    wines = [make_wine(data / "runners/wine" / version) for version in ("ge-8-26", "default-9")]
    write(config / "runners/wine.yml", "wine:\n  version: default-9\n")
    lutris_game(
        data, config, "daz", "Daz Studio", "game:\n  prefix: ~/Games/daz/\nwine:\n  version: ge-8-26\n"
    )
    lutris_game(data, config, "other", "Other", f"game:\n  exe: {yaml_quoted(other / 'drive_c/a/b.exe')}\n")
    lutris_game(data, config, "native", "Native", "game:\n  prefix: ~/Games/daz\n", runner="linux")

    setup("install", "--lutris", "Daz Studio")
    assert installed(daz)
    assert [(found.path, found.launcher_wine) for found in lutris.prefixes()] == list(
        zip((daz, other), wines)
    )
    assert_refused(setup("install", "--lutris", "native"), "no prefix for 'native'")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("/a long\n    folded name", "/a long folded name"),
        ('"/vid\\xE9o \\u6E38\\\n    \\ folded"', "/vidéo 游 folded"),
        ("'/it''s: here #1'", "/it's: here #1"),
        ("/plain # comment", "/plain"),
        ("''", ""),
        ("null", ""),
    ],
)
def test_yaml_scalars(written, value):
    text = f"a:\n  prefix: no\ngame:\n  args:\n  - x\n  b:\n    prefix: no\n  prefix: {written}\n  z: 1\n"
    assert yaml_string(text, "game", "prefix") == value


def test_list_shows_every_prefix_once_despite_a_damaged_launcher(setup, home, monkeypatch):
    assert "No prefixes found" in setup("list").out
    game = steam_game(home / ".local/share/Steam", 620)
    write(make_prefix(home / ".wine") / SYSTEM32 / "NvCuda.dll", "theirs")
    old = make_prefix(home / ".local/share/wineprefixes/old", "win32")
    write(home / ".local/share/lutris/pga.db", "not a database, " * 20)
    monkeypatch.setenv("WINEPREFIX", str(game))
    setup("install")

    result = setup("list")
    assert [line.strip() for line in result.out.splitlines()] == [
        *('Steam 620 (Jeu "é")', str(game), "wine-nvcuda 0.1.0"),
        *("Wine", str(home / ".wine"), "not installed; has another nvcuda.dll"),
        *("Wine", str(old), f"unusable: {old} is a 32-bit prefix; wine-nvcuda needs a 64-bit one"),
    ]
    assert "pga.db: file is not a database" in result.err
