"""Trees laid out as Steam, Proton, Bottles, Heroic and Lutris write them. No launcher runs."""

import json
from pathlib import Path

import pytest
from launcher_files import lutris_game, steam_game, yaml_quoted
from nvcuda_setup.launchers import discovery
from setup_support import SYSTEM32, assert_refused, make_prefix, make_stage, make_wine, snapshot, write


def installed(prefix):
    return (prefix / SYSTEM32 / "nvcuda.dll").read_text() == "native 0.1.0"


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
    assert "Start the program once" in setup("install", "--steam", "620").out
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
    assert discovery.prefix_at(str(prefix)).launch.wine == wine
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
    assert [found.launch.wine for found in discovery.all_prefixes()] == [wine]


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
    assert [(found.path, found.launch.wine) for found in discovery.all_prefixes()] == list(
        zip((daz, other), wines)
    )
    assert_refused(setup("install", "--lutris", "native"), "no prefix for 'native'")


LUTRIS_FILES = {
    "a comment in column 0": "game:\n  exe: ~/other/drive_c/a.exe\n#  prefix: /old\n  prefix: ~/right\n",
    "an anchor": "paths: {main: &main ~/right}\ngame:\n  prefix: *main\n",
    "a merge": "base: &base\n  prefix: ~/right\ngame:\n  <<: *base\n",
    "flow style": "{game: {exe: ~/other/drive_c/a.exe, prefix: '~/right'}}",
    "a block scalar, CRLF and a BOM": "\ufeffgame:\r\n  prefix: >-\r\n    ~/right\r\n",
}


@pytest.mark.parametrize("kind", LUTRIS_FILES)
def test_lutris_files_as_people_write_them(setup, home, kind):
    right, other = make_prefix(home / "right"), make_prefix(home / "other")
    lutris_game(home / ".local/share/lutris", home / ".config/lutris", "daz", "Daz", LUTRIS_FILES[kind])
    setup("install", "--lutris", "daz")
    assert installed(right) and not (other / SYSTEM32 / "nvcuda.dll").exists()


@pytest.mark.parametrize("folder", ["prefix", "pfx"])
def test_a_lutris_prefix_beside_the_program(setup, home, folder):
    prefix = make_prefix(home / "Games/daz" / folder)
    settings = "game:\n  exe: ~/Games/daz/bin/a.exe\n"
    lutris_game(home / ".local/share/lutris", home / ".config/lutris", "daz", "Daz", settings)
    setup("install", "--lutris", "daz")
    assert installed(prefix)


def test_lutris_with_its_database_and_runners_elsewhere(setup, home):
    prefix, wine = make_prefix(home / "right"), make_wine(home / "my runners/wine/ge-8")
    settings = "game: {prefix: ~/right}\nwine: {version: ge-8}"
    lutris_game(home / "my data", home / ".config/lutris", "daz", "Daz", settings)
    write(
        home / ".config/lutris/lutris.conf",
        f"[lutris]\npga_path = {home}/my data/pga.db\nrunner_dir = {home}/my runners\n",
    )
    setup("install", "--lutris", "daz")
    assert installed(prefix) and discovery.prefix_at(str(prefix)).launch.wine == wine


@pytest.mark.parametrize(
    "damage", ["  prefix: '/unclosed\n", "\tprefix: /tab\n", "  prefix: *missing\n", "  prefix: [a, b]\n"]
)
def test_no_prefix_is_guessed_from_a_damaged_file(setup, home, damage):
    make_prefix(home / "other")
    settings = f"game:\n  exe: ~/other/drive_c/a.exe\n{damage}"
    lutris_game(home / ".local/share/lutris", home / ".config/lutris", "daz", "Daz", settings)
    before = snapshot(home)
    assert_refused(setup("install", "--lutris", "daz"), "daz-1700000000.yml")
    assert snapshot(home) == before


def test_empty_files_of_lutris_and_bottles_are_named(setup, home):
    lutris_game(home / ".local/share/lutris", home / ".config/lutris", "daz", "Daz", "")
    assert_refused(setup("install", "--lutris", "daz"), "daz-1700000000.yml: it is empty")
    write(home / ".local/share/bottles/bottles/Daz/placeholder.yml", "")
    assert_refused(setup("install", "--bottle", "Daz"), "placeholder.yml: it has no Path")


def test_a_bottle_whose_placeholder_is_damaged_is_refused(setup, home):
    bottle = make_prefix(home / ".local/share/bottles/bottles/Daz")
    write(bottle / "bottle.yml", "Name: Daz\n")
    write(bottle / "placeholder.yml", "Path: '/unclosed\n")
    assert_refused(setup("install", "--bottle", "Daz"), "placeholder.yml")


@pytest.mark.parametrize(
    "text", ['"libraryfolders" { "1" { "path" "PATH" }', '"libraryfolders" { "1" "PATH" "2 }']
)
def test_no_library_is_taken_from_a_list_that_is_cut_short(setup, home, text):
    steam_game(home / "disk", 620)
    write(home / ".local/share/Steam/steamapps/libraryfolders.vdf", text.replace("PATH", str(home / "disk")))
    result = setup("install", "--steam", "620")
    assert result.status == 1 and "libraryfolders.vdf" in result.err


def test_a_library_list_with_comments_on_one_line(setup, home):
    prefix = steam_game(home / "disk", 620)
    text = f'// "path" "/old"\nLibraryFolders {{ 1 {{ "path" "{home}/disk" [$LINUX] }} }}'
    write(home / ".local/share/Steam/steamapps/libraryfolders.vdf", text)
    setup("install", "--steam", "620")
    assert installed(prefix)


@pytest.mark.parametrize("config", [".config", ".var/app/com.heroicgameslauncher.hgl/config"])
@pytest.mark.parametrize("folder", ["Games/daz", "Games/daz/pfx"])
def test_heroic(setup, home, config, folder):
    prefix, heroic = make_prefix(home / folder), home / config / "heroic"
    write(
        heroic / "GamesConfig/abc1.json", json.dumps({"abc1": {"winePrefix": "~/Games/daz"}, "version": "v0"})
    )
    write(
        heroic / "sideload_apps/library.json", json.dumps({"games": [{"app_name": "abc1", "title": "Daz é"}]})
    )
    write(heroic / "store_cache/gog_library.json", "{ damaged")
    setup("install", "--heroic", "daz É")
    assert installed(prefix) and "Heroic abc1 (Daz é)" in setup("list").out


def test_a_umu_game_of_bottles(setup, home):
    umu = home / ".local/share/bottles/umu"
    prefix = make_prefix(umu / "prefixes/0a-1b")
    write(umu / "games/0a-1b/game.yml", "name: Daz\nprefix: {path: prefixes/0a-1b}\nproton: GE-Proton\n")
    setup("install", "--bottle", "daz")
    assert installed(prefix)


def test_a_title_with_a_slash_is_no_path(setup, home):
    prefix = steam_game(home / ".local/share/Steam", 620, title="Fate/stay night")
    setup("install", "--steam", "Fate/stay night")
    assert installed(prefix)


def test_control_characters_are_spelled_out(setup, home):
    steam_game(home / ".local/share/Steam", 620, title="a\x1b[2Jb")
    prefix = make_prefix(home / "c\x1b[2Jd")
    said = setup("list").out + "".join(
        setup(command, "--prefix", prefix).out for command in ("install", "uninstall")
    )
    assert "\x1b" not in said and said.count(r"\x1b[2J") >= 3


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


@pytest.mark.parametrize("name", ["GamesConfig/daz.json", "config.json"])
@pytest.mark.parametrize("damage", ["", " \n", "\0\0\0", "a link to an unplugged disk"])
def test_an_empty_file_of_heroics_is_damaged(setup, home, name, damage):
    make_prefix(home / "Games/Heroic/Prefixes/shared")
    write(home / ".config/heroic/GamesConfig/daz.json", "{}")
    path = write(home / ".config/heroic" / name, damage)
    if "link" in damage:
        path.unlink()
        path.symlink_to("/unplugged/a.json")
    before = snapshot(home)
    assert_refused(setup("install", "--heroic", "daz"), name)
    assert snapshot(home) == before


def test_each_launcher_expands_what_it_does_and_no_more(home):
    typed = {"A": "$HOME/a", "B": "~/b", "C": '"c d"', "D": "'d'", "E": 'e "f"', "F": 1}
    write(
        home / ".config/heroic/GamesConfig/a.json",
        json.dumps(
            {"a": {"enviromentOptions": [{"key": key, "value": text} for key, text in typed.items()]}}
        ),
    )
    write(home / ".local/share/bottles/bottles/a/bottle.yml", json.dumps({"Environment_Variables": typed}))
    system = {"env": typed, "prefix_command": "nice env 'G=${HOME}/g' H=~/h"}
    settings = json.dumps({"game": {"prefix": "~/a"}, "system": system})
    lutris_game(home / ".local/share/lutris", home / ".config/lutris", "a", "A", settings)

    def variables(launcher):
        return discovery.prefix_named("a", launcher).launch.environment

    assert variables("Heroic") == typed | {"C": "c d", "F": "1"}
    assert variables("Lutris") == typed | {"F": "1", "G": f"{home}/g", "H": "~/h"}
    assert variables("Bottles") == {name: typed[name] for name in "ABCDE"}


def test_the_files_that_games_share_are_read_once(home, monkeypatch):
    write(home / ".config/heroic/config.json", "{}")
    write(home / ".config/lutris/system.yml", "{}")
    for name in "abc":
        write(home / f".config/heroic/GamesConfig/{name}.json", "{}")
        write(home / f".local/share/bottles/bottles/{name}/bottle.yml", "Name: a")
        lutris_game(home / ".local/share/lutris", home / ".config/lutris", name, name, "game: {prefix: /a}")
    reads, read = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: reads.append(path) or read(path))
    assert len(list(discovery.launchers_prefixes())) == 9
    assert len(reads) == len(set(reads))


@pytest.mark.parametrize(
    ("wine", "has_own", "copies", "warnings"),
    [
        ("{version: system, dxvk_nvapi: false}", True, ["C:/windows/nvml.dll"], 0),
        ("{version: system}", False, ["C:/windows/nvml.dll"], 0),
        ("{version: system}", True, ["C:/windows/nvml.dll"], 1),
        ("{version: system, dxvk_nvapi_version: v2}", True, ["C:/windows/nvml.dll"], 0),
        ("{version: system, dxvk_nvapi_version: manual}", True, [], 0),
        ("{version: ge-proton}", True, [], 0),
    ],
)
def test_what_lutris_does_to_nvml(home, wine, has_own, copies, warnings):
    data = home / ".local/share/lutris"
    lutris_game(data, data, "daz", "Daz", f"game: {{prefix: ~/daz}}\nwine: {wine}")
    write(data / "runtime/dxvk-nvapi/v1/x64" / ("nvml.dll" if has_own else "nvapi64.dll"), "")
    prefix = discovery.prefix_named("daz", "Lutris")
    assert [f"C:/windows/{dll}" for dll in prefix.launch.deleted_dlls] == copies
    assert ["DXVK NVAPI version" in line for line in prefix.launch.warnings] == [True] * warnings


def test_install_outlasts_lutris_deleting_nvml(setup, home, stage):
    make_stage(stage, dlls=("nvcuda", "nvml"))
    data, prefix = home / ".local/share/lutris", make_prefix(home / "daz")
    lutris_game(data, data, "daz", "Daz", "game: {prefix: ~/daz}\nwine: {version: system}")
    write(data / "runtime/dxvk-nvapi/v1/x64/nvml.dll", "")
    before = snapshot(home)
    assert "DXVK NVAPI version" in setup("install", "--lutris", "daz").out
    write(prefix / SYSTEM32 / "nvml.dll", "Lutris's own")
    assert "nvml.dll changed since; Lutris puts its own" in setup("list").out
    (prefix / SYSTEM32 / "nvml.dll").unlink()
    assert (prefix / "drive_c/windows/nvml.dll").read_text() == "native nvml 0.1.0"
    assert setup("list").out.endswith("wine-nvcuda 0.1.0\n")
    (prefix / "drive_c/windows/nvml.dll").unlink()
    assert "nvml.dll and C:/windows/nvml.dll changed since" in setup("list").out
    setup("uninstall", "--lutris", "daz")
    assert snapshot(home) == before
