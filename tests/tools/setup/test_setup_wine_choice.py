"""Which Wine may run a prefix, with mocks for Wine and its server."""

import contextlib
import shlex
import shutil
import subprocess
import sys

import pytest
from nvcuda_setup.base.errors import SetupError
from nvcuda_setup.wine import registry
from nvcuda_setup.wine.launch import Launch
from nvcuda_setup.wine.prefix import Prefix
from nvcuda_setup.wine.runner import safe_wine
from nvcuda_setup.wine.server import Server, find_server
from setup_support import USER_REG, assert_refused, make_wine, snapshot, write

SHELL = shutil.which("sh")


def lock_of(prefix, folder):
    return write(folder / f"server-{prefix.stat().st_dev:x}-{prefix.stat().st_ino:x}/lock", "")


@contextlib.contextmanager
def running(*command):
    """The command prints a line when it is ready, and ends with its input."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield


def server_of(wine, lock):
    return running(shutil.copy(SHELL, wine.with_name("wineserver")), "-c", 'exec 3<"$0"; echo; read x', lock)


def test_no_wine_runs_while_no_server_does(setup, home, prefix):
    assert setup("install", "--prefix", prefix, "--wine", make_wine(home / "wine")).status == 0
    assert not list(home.rglob("*.ran"))


def test_a_misspelt_wine_is_refused(setup, prefix):
    assert_refused(setup("install", "--prefix", prefix, "--wine", "wine; true"), "neither a wine program")


@pytest.mark.parametrize("name", ["wine", "wine64"])
def test_either_program_alone_on_path_is_enough(home, prefix, monkeypatch, name):
    wine = make_wine(home / "wine", name=name)
    monkeypatch.setenv("PATH", str(wine.parent))
    assert safe_wine(Prefix(prefix)).program == wine


def test_after_an_upgrade_of_wine_the_advice_is_wineboot(home, prefix, monkeypatch):
    wine = make_wine(home / "wine", inf_time=1)
    monkeypatch.setenv("PATH", str(wine.parent))
    with pytest.raises(SetupError) as refusal:
        safe_wine(Prefix(prefix))
    assert shlex.split(str(refusal.value).split("`")[1]) == [
        f"WINEPREFIX={prefix}",
        str(wine),
        "wineboot",
        "-u",
    ]


def test_a_wine_that_would_update_the_prefix_is_passed_over(home, prefix, monkeypatch):
    own, other = make_wine(home / "own"), make_wine(home / "other", inf_time=1)
    monkeypatch.setenv("PATH", str(other.parent))
    with pytest.raises(SetupError, match="would update the prefix"):
        safe_wine(Prefix(prefix))
    assert safe_wine(Prefix(prefix, launch=Launch(own))).program == own
    with server_of(own, lock_of(prefix, home)):
        assert safe_wine(Prefix(prefix)).program == own
    write(prefix / ".update-timestamp", "disable\n")
    assert safe_wine(Prefix(prefix)).program == other


@pytest.mark.parametrize(
    "cause",
    ["would update the prefix", "does not belong to the running", "wine.inf was not found", "Flatpak"],
)
def test_a_running_prefix_with_no_safe_wine_is_left_alone(setup, home, prefix, cause):
    own, lock = make_wine(home / "own"), lock_of(prefix, home)
    wine = own if cause == "Flatpak" else make_wine(home / "other", inf_time=1)
    if cause == "does not belong to the running":
        write(prefix / ".update-timestamp", "disable\n")
    elif cause == "wine.inf was not found":
        shutil.rmtree(home / "other/share")
    before = snapshot(prefix)
    with server_of(own, lock):
        if cause == "Flatpak":
            lock.unlink()  # as with a private /tmp, the server's lock has no name out here
        assert_refused(setup("install", "--prefix", prefix, "--wine", wine), cause)
    assert snapshot(prefix) == before
    assert not list(home.rglob("*.ran"))


def test_a_failing_reg_exe_changes_nothing(setup, home, prefix):
    wine = write(make_wine(home / "wine"), "#!/bin/sh\necho Accès refusé >&2\nexit 1\n")
    before = snapshot(prefix)
    with server_of(wine, lock_of(prefix, home)):
        assert_refused(setup("install", "--prefix", prefix, "--wine", wine), "Accès refusé")
    assert snapshot(prefix) == before


def test_a_server_is_known_by_its_lock_but_not_by_a_stale_one(home, prefix, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(home))
    write(prefix / "wineserver", "wine-AbC123")
    lock = lock_of(prefix, home / "wine-AbC123")
    hold = (
        "import os, sys; os.lockf(os.open(sys.argv[1], os.O_RDWR), os.F_LOCK, 0); print(); sys.stdin.read()"
    )
    with running(sys.executable, "-uc", hold, lock):
        assert find_server(prefix)
    assert not find_server(prefix)


def test_a_server_that_starts_during_the_install_keeps_user_reg(setup, prefix, monkeypatch):
    answers = iter([None, Server(None)])
    monkeypatch.setattr(registry, "find_server", lambda path: next(answers))
    assert_refused(setup("install", "--prefix", prefix), "Wine started")
    assert (prefix / "user.reg").read_text() == USER_REG


def test_an_export_that_a_full_disk_cut_short_is_not_believed(setup, home, prefix):
    script = '#!/bin/sh\nprintf "\\377\\376" >"$WINEPREFIX/drive_c/windows/system32/${4##*\\\\}"\n'
    wine = write(make_wine(home / "wine"), script)
    before = snapshot(prefix)
    with server_of(wine, lock_of(prefix, home)):
        assert_refused(setup("install", "--prefix", prefix, "--wine", wine), "No space left")
    assert snapshot(prefix) == before
