"""nvidia-smi.exe, with a mock of the Linux program."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

NVSMI = r"C:\Program Files\NVIDIA Corporation\NVSMI\nvidia-smi.exe"
ARGUMENTS = ["--format=csv, noheader", "", 'say "so"', "é 日本", "*", "$HOME;%PATH%", "C:\\a b\\"]


@pytest.fixture
def mock(tmp_path):
    def make(code, interpreter=f"{sys.executable} -E"):
        (tmp_path / "nvidia-smi").write_text(f"#!{interpreter}\n{code}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    return make


@pytest.fixture
def env(tmp_path):
    return {"PATH": f"{tmp_path}:{os.environ['PATH']}"}


@pytest.fixture
def through_pipe(installed, build, tmp_path, env):
    def run(*command, lines=0, **more):
        (tmp_path / "command").write_text(subprocess.list2cmdline(command), encoding="utf-16-le")
        return installed.run(
            build / "testbin/smi_caller", str(lines), "command", cwd=tmp_path, env=env | more
        )

    return run


@pytest.mark.parametrize(("program", "locale"), [("nvidia-smi", "C.UTF-8"), (NVSMI, "C")])
def test_arguments_both_outputs_and_the_exit_code_pass(mock, through_pipe, program, locale):
    mock("import json, sys; print(json.dumps(sys.argv[1:])); print('bad', file=sys.stderr); sys.exit(6)")
    run = through_pipe(program, *ARGUMENTS, LC_ALL=locale)
    assert (run.status, json.loads(run.stdout), run.stderr) == (6, ARGUMENTS, "bad\n")


@pytest.mark.gpu
@pytest.mark.skipif(not shutil.which("nvidia-smi"), reason="this machine has no Linux nvidia-smi")
@pytest.mark.parametrize("words", ["-L", "--query-gpu=name,driver_version --format=csv", "--no-such-option"])
def test_it_answers_as_the_drivers_own(through_pipe, words):
    linux = subprocess.run(["nvidia-smi", *words.split()], capture_output=True, text=True)
    run = through_pipe("nvidia-smi", *words.split())
    assert linux.stdout and (run.status, run.stdout) == (linux.returncode, linux.stdout)


def test_a_file_gets_all_lines_with_windows_line_ends(mock, installed, tmp_path, env):
    mock("print(*range(200000), sep='\\n')")
    assert installed.run("cmd", "/c", "nvidia-smi >out", cwd=tmp_path, env=env).status == 0
    assert (tmp_path / "out").read_bytes() == b"".join(b"%d\r\n" % number for number in range(200000))


def test_a_console_gets_the_output(mock, installed, env):
    mock("print('one-GPU')")
    screen, terminal = os.openpty()
    ends = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
    status = subprocess.call(installed.command("nvidia-smi"), env=installed.environment(env), **ends)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as file:
        shown = b""
        while b"one-GPU" not in shown:
            shown += file.read(4096)
    assert status == 0


def is_running(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


@pytest.mark.parametrize("script", [False, True])
def test_an_unflushed_line_arrives_and_a_kill_ends_the_linux_program(mock, through_pipe, script):
    loop = "import os, time; print(os.getpid()); time.sleep(120)"
    mock(*((f"'{sys.executable}' -Ec '{loop}'; exit", "/bin/sh") if script else (loop,)))
    start = time.monotonic()
    run = through_pipe("nvidia-smi", lines=1)
    while is_running(int(run.stdout)):
        time.sleep(0.05)
    assert run.status == 98 and time.monotonic() - start < 120


@pytest.mark.skipif(bool(shutil.which("nvidia-smi")), reason="this machine has a Linux nvidia-smi")
def test_a_link_to_itself_is_no_linux_program(through_pipe, build, tmp_path):
    (tmp_path / "nvidia-smi").symlink_to(build / "stage/nvidia-smi.exe")
    run = through_pipe("nvidia-smi")
    assert (run.status, run.stdout) == (127, "") and "there is no nvidia-smi" in run.stderr


def test_a_script_that_leads_back_to_it_runs_once(mock, through_pipe, installed):
    mock(f"[ $1 = again ] && exit 5; exec '{installed.wine}' nvidia-smi.exe again", "/bin/sh")
    run = through_pipe("nvidia-smi", "first")
    assert run.status == 127 and "runs this program again" in run.stderr


def test_the_builtin_of_a_wine_build_finds_its_library(mock, through_pipe, installed, build, tmp_path):
    mock("print('GPU 0')")
    library = installed.system32 / "nvidia-smi.so"
    aside = library.rename(library.with_suffix(".aside"))
    try:
        assert "cannot load nvidia-smi.so" in through_pipe("nvidia-smi").stderr
        builtin = {"WINEDLLPATH": str(build / "stage"), "WINEDLLOVERRIDES": "nvidia-smi.exe=b"}
        assert through_pipe("nvidia-smi", **builtin).stdout == "GPU 0\n"
    finally:
        aside.rename(library)
