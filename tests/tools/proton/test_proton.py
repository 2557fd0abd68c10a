"""Installs into a real prefix that a model of Proton runs, as each launcher lays it out."""

import json
import os
import shutil
import sqlite3
from pathlib import Path

import pytest
from doctor_support import as_builtin, assert_problem, lines_of, mock_driver, run_setup
from harness.hosts import Linux, scratch_prefix
from nvcuda_setup.proton.tool import name_of
from nvcuda_setup.wine.build import wine_inf

STEAM = ".local/share/Steam"
LAUNCHERS = ("Steam", "Lutris", "Heroic", "Bottles", "umu")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture(scope="module")
def bare(driver_env):
    with scratch_prefix(os.environ.get("WINE", "wine"), None, driver_env) as prefix:
        yield prefix


class Game:
    """The launcher's files, with the prefix linked into place."""

    def __init__(self, build, bare, home, launcher, flavour):
        self.build, self.bare, self.home, self.launcher = build, bare, home, launcher
        self.env = {"HOME": str(home), "XDG_DATA_HOME": "", "XDG_CONFIG_HOME": ""}
        self.env["LD_LIBRARY_PATH"] = f"{mock_driver(build, home / 'driver')}"
        self.proton = self.make_proton(f"{flavour} Proton 10 (é)")
        self.data = home / (f"{STEAM}/steamapps/compatdata/620" if launcher == "Steam" else "Games/daz")
        self.data.mkdir(parents=True)
        (self.data / "pfx").symlink_to(bare.path)
        self.option = {
            "Steam": ("--steam", "620"),
            "Bottles": ("--bottle", "daz"),
            "umu": ("--prefix", self.data),
        }.get(launcher, (f"--{launcher.lower()}", "daz"))
        if launcher == "Lutris":
            (home / ".local/share/lutris").mkdir(parents=True, exist_ok=True)
            with sqlite3.connect(home / ".local/share/lutris/pga.db") as games:
                games.execute(
                    "CREATE TABLE games AS SELECT 'Daz' name, 'daz' slug, 'wine' runner, "
                    "'d' configpath, '' directory"
                )
        self.choose(self.proton)

    def make_proton(self, name):
        proton = self.home / STEAM / "compatibilitytools.d" / name
        write(proton / "version", name)
        write(proton / "toolmanifest.vdf", '"manifest" { "commandline" "/proton %verb%" }')
        write(
            proton / "compatibilitytool.vdf",
            f'"compatibilitytools" {{ "compat_tools" {{ "{name}" {{ }} }} }}',
        )
        write(proton / "files/bin/wine", f'#!/bin/sh\nexec "{self.bare.wine}" "$@"\n')
        (proton / "files/bin/wine").chmod(0o755)
        (proton / "files/share/wine").mkdir(parents=True)
        (proton / "files/share/wine/wine.inf").symlink_to(wine_inf(self.bare.wine))
        as_builtin(self.build / "testbin/doctor/other.dll", proton / "files/lib/wine")
        (proton / "files/lib/wine/nvidia-libs").symlink_to(self.build / "testbin/doctor")
        shutil.copy(Path(__file__).with_name("model_proton.py"), proton / "proton")
        return proton

    def choose(self, tool):
        self.tool, home = tool, self.home
        if self.launcher == "Steam":
            mapping = f'"CompatToolMapping" {{ "620" {{ "name" "{name_of(tool)}" }} }}'
            write(
                home / STEAM / "config/config.vdf",
                f"InstallConfigStore {{ Software {{ Valve {{ Steam {{ {mapping} }} }} }} }}",
            )
        elif self.launcher == "Lutris":
            write(
                home / ".local/share/lutris/games/d.yml",
                json.dumps({"game": {"prefix": str(self.data)}, "wine": {"version": tool.name}}),
            )
        elif self.launcher == "Heroic":
            settings = {
                "winePrefix": str(self.data),
                "wineVersion": {"type": "proton", "bin": str(tool / "proton")},
            }
            write(home / ".config/heroic/GamesConfig/daz.json", json.dumps({"daz": settings}))
        elif self.launcher == "Bottles":
            write(
                home / ".local/share/bottles/umu/games/1/game.yml",
                json.dumps({"name": "Daz", "prefix": {"path": str(self.data)}, "proton": str(tool)}),
            )
        else:
            self.env["PROTONPATH"] = str(tool)

    def setup(self, command, *args):
        return run_setup(self.build, command, *self.option, *args, env=self.bare.environment(self.env))

    def install(self, *args):
        done = self.setup("install", *args)
        assert done.returncode == 0, done.stderr
        [made] = [path.parent for path in self.home.rglob("*-nvcuda/proton")]
        return made, done.stdout

    def launch(self, data=None):
        """Says whose DLL the program got."""
        env = self.bare.environment({**self.env, "STEAM_COMPAT_DATA_PATH": str(data or self.data)})
        run = Linux(env).run(
            self.tool / "proton", "waitforexitandrun", str(self.build / "stage/nvcuda-doctor.exe")
        )
        self.run = run
        if "\ndll-error" in run.stdout or "\ndll " not in run.stdout:
            return "none"
        return "the stub" if "missing-export" in run.stdout else "ours"


@pytest.fixture
def new_game(build, bare, tmp_path):
    games = []

    def make(launcher="Steam", flavour="GE"):
        games.append(Game(build, bare, tmp_path / "my hôme", launcher, flavour))
        assert games[0].launch() == "the stub"
        return games[0]

    yield make
    games[0].setup("uninstall")


def listing(folder):
    return sorted(path for path in folder.rglob("*") if not path.is_dir() or not path.is_symlink())


@pytest.mark.parametrize(
    ("launcher", "flavour"), [("Steam", "Valve's"), *((name, "GE") for name in LAUNCHERS)]
)
def test_one_install_and_one_choice_outlast_launches(new_game, bare, launcher, flavour):
    game = new_game(launcher, flavour)
    before = [path for path in listing(game.home) if path.is_file()], listing(bare.path / "drive_c")
    made, said = game.install()
    assert said.count("One step is left") == 1 and name_of(made) in said.rpartition("One step is left")[2]
    assert_problem(game.setup("doctor"), "Wine's own stub", name_of(made))

    game.choose(made)
    assert [game.launch(), game.launch()] == ["ours", "ours"]
    doctor = game.setup("doctor")
    assert (doctor.returncode, lines_of(doctor, "Proton")) == (0, [str(made)]), doctor.stdout
    assert "not loaded" not in doctor.stdout and "One step" not in game.install()[1]

    game.choose(game.proton)
    assert game.launch() == "the stub"
    assert f"Removed {name_of(made)}" in game.setup("uninstall").stdout
    assert not made.exists()
    assert ([path for path in listing(game.home) if path.is_file()], listing(bare.path / "drive_c")) == before


def test_nvapi_stays_on_and_other_prefixes_are_left_alone(new_game, tmp_path):
    game = new_game()
    game.choose(game.install()[0])
    write(game.proton / "files/bin/wine", '#!/bin/sh\necho "$WINEDLLOVERRIDES"\n')
    game.launch()
    assert game.run.stdout.endswith(";nvapi64=n;nvcuda=b;nvcuda=n,b\n")
    (tmp_path / "other/pfx/drive_c/windows/system32").mkdir(parents=True)
    game.launch(data=tmp_path / "other")
    assert game.run.stdout.endswith(";nvapi64=n;nvcuda=b\n")


def test_our_dlls_win_over_those_that_a_switch_of_protons_copies(new_game, bare, build):
    game = new_game()
    game.env["PROTON_NVIDIA_LIBS"] = "1"
    made, _ = game.install()
    assert_problem(game.setup("doctor"), "Another project's nvcuda.dll", name_of(made))
    game.choose(made)
    assert [game.launch(), game.launch()] == ["ours", "ours"]
    for dll in (build / "stage/native").glob("*.dll"):
        assert (bare.path / "drive_c/windows/system32" / dll.name).read_bytes() == dll.read_bytes()


def test_a_dll_that_the_user_put_in_stays(new_game, bare, build):
    game = new_game(flavour="Valve's")
    game.choose(game.install()[0])
    theirs = Path(
        shutil.copy(build / "testbin/doctor/other.dll", bare.path / "drive_c/windows/system32/nvml.dll")
    )
    assert game.launch() == "ours"
    assert theirs.read_bytes() == (build / "testbin/doctor/other.dll").read_bytes()
    theirs.unlink()


def test_our_override_lets_the_stub_load_once_our_file_is_gone(new_game):
    game = new_game()
    game.install()
    game.env["PROTON_DISABLE_NVAPI"] = "1"
    assert game.launch() == "the stub"


def test_the_doctor_takes_the_launch_options(new_game):
    game = new_game(flavour="Valve's")
    game.install()
    options = '"LaunchOptions" "PROTON_DISABLE_NVAPI=1 A=\\"b c\\" %command% -x"'
    text = f"UserLocalConfigStore {{ Software {{ Valve {{ Steam {{ apps {{ 620 {{ {options} }} }} }} }} }} }}"
    write(game.home / STEAM / "userdata/1/config/localconfig.vdf", text)
    assert game.setup("doctor").returncode == 0


def test_an_update_in_place_needs_nothing_and_a_replaced_proton_one_command(new_game):
    game = new_game()
    game.choose(game.install()[0])
    shutil.rmtree(game.proton)
    assert game.make_proton(game.proton.name) and game.launch() == "ours"

    shutil.rmtree(game.proton)
    assert game.launch() == "none" and "install --proton" in game.run.stderr
    doctor = game.setup("doctor")
    assert (
        doctor.returncode == 1
        and f"{game.proton} is gone" in doctor.stderr
        and "install --proton" in doctor.stderr
    )
    game.choose(game.install("--proton", game.make_proton("GE-Proton11"))[0])
    assert (name_of(game.tool), game.launch()) == ("GE-Proton11-nvcuda", "ours")


def test_a_tool_stays_while_another_prefix_uses_it(new_game, build, bare, tmp_path):
    game = new_game()
    made, _ = game.install()
    other = tmp_path / "other"
    (other / "drive_c/windows/system32").mkdir(parents=True)
    write(other / "system.reg", "WINE REGISTRY Version 2\n\n#arch=win64\n")
    write(other / "user.reg", "WINE REGISTRY Version 2\n")
    env = bare.environment(game.env)
    assert (
        name_of(made)
        in run_setup(build, "install", "--prefix", other, "--proton", game.proton, env=env).stdout
    )
    game.setup("uninstall")
    assert (made / "proton").exists()
    run_setup(build, "uninstall", "--prefix", other, env=env)
    assert not made.exists()
