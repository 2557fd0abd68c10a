"""Runs the staged nvcuda-setup's doctor."""

import shutil
import subprocess
import sys

from harness.hosts import HANG_SECONDS


def run_setup(build, *args, env=None, cwd=None):
    command = [sys.executable, build / "stage/nvcuda-setup", *args]
    done = subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True, timeout=HANG_SECONDS)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def run_doctor(build, prefix, *args, **variables):
    options = ["--prefix", prefix.path, "--wine", prefix.wine]
    environment = prefix.environment({name: str(value) for name, value in variables.items()})
    return run_setup(build, "doctor", *options, *args, env=environment)


def mock_driver(build, folder, name="libcuda.so.550.54.14"):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(build / "testbin/doctor/libcuda.so.1", folder / name)
    (folder / "libcuda.so.1").symlink_to(name)
    return folder


def as_builtin(dll, folder):
    """A stub of Wine's own named nvcuda.dll, in a folder for WINEDLLPATH."""
    content, path = dll.read_bytes(), folder / "x86_64-windows/nvcuda.dll"
    path.parent.mkdir(parents=True)
    path.write_bytes(content[:0x40] + b"Wine builtin DLL".ljust(32, b"\0") + content[0x60:])
    return path


def lines_of(done, label):
    return [line[len(label) :].strip() for line in done.stdout.splitlines() if line.startswith(label)]


def assert_problem(done, cause, fix):
    assert done.returncode == 1, done.stdout + done.stderr
    assert [cause in line for line in lines_of(done, "Problem:")] == [True], done.stdout
    assert fix in lines_of(done, "Fix:")[0]
    assert lines_of(done, "Verdict:") == ["1 problem found."]
