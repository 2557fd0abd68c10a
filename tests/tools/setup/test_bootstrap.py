"""A copy of tools/bootstrap, where each command that it runs is a mock that logs its arguments."""

import os
import shutil
import subprocess

import pytest
from setup_support import TOOLS, write

MOCKS = "bin/sudo bin/apt-get bin/autoreconf bin/make configure .deps/venv/bin/pip .deps/venv/bin/python"


@pytest.fixture
def bootstrap(tmp_path):
    script = write(tmp_path / "tools/bootstrap", (TOOLS / "bootstrap").read_bytes())
    for name in MOCKS.split():
        write(tmp_path / name, '#!/bin/sh\necho "${0##*/} $*" >>"$LOG"\n').chmod(0o755)
    write(tmp_path / "bin/id", "#!/bin/sh\necho 1000\n").chmod(0o755)
    write(tmp_path / "build/Makefile", "")
    for name in ("dirname", "readlink", "tr", "mkdir", "nproc"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))

    def run(stdin=subprocess.DEVNULL, **variables):
        env = {"PATH": tmp_path / "bin", "LOG": write(tmp_path / "log", ""), **variables}
        done = subprocess.run([shutil.which("bash"), script], env=env, stdin=stdin, capture_output=True)
        return done.returncode, done.stderr.decode(), env["LOG"].read_text()

    return run


@pytest.mark.parametrize(("answer", "agrees"), [(b"Y\n", True), (b"n\n", False), (b"\n", False)])
def test_on_a_terminal_it_shows_the_commands_and_asks(bootstrap, answer, agrees):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    status, said, ran = bootstrap(terminal)
    os.close(keyboard)
    os.close(terminal)
    assert "sudo apt-get -qq update" in said.partition("Run them?")[0]
    assert (status, "sudo" in ran) == (0 if agrees else 1, agrees)


def test_with_no_terminal_it_runs_what_it_shows(bootstrap):
    status, said, ran = bootstrap()
    assert status == 0 and [line.strip() for line in said.splitlines()[1:3]] == ran.splitlines()[:2]


def test_only_changed_options_configure_and_build_anew(bootstrap):
    for options, anew in [("--a --b", True), (" --a  --b", False), (None, False), ("--a", True), ("", True)]:
        _, _, ran = bootstrap(**{} if options is None else {"CONFIGURE_OPTIONS": options})
        assert ("configure --quiet" in ran) == anew, options
        assert not anew or f"{options}\nmake --silent clean" in ran
