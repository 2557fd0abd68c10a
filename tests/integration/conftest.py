import os
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def probe(installed, build):
    """Runs a scenario of probe.c, or of another program. Other keywords are environment variables."""

    def run(*args, program="probe", cwd=None, status=0, launcher=(), until=None, **env):
        result = installed.run(
            build / "testbin" / program,
            *map(str, args),
            cwd=cwd,
            env={k: str(v) for k, v in env.items()},
            launcher=launcher,
            until=until,
        )
        assert result.status == (-signal.SIGKILL if until else status), result
        result.shown = dict(line.rsplit(" = ", 1) for line in result.stdout.splitlines() if " = " in line)
        result.log = [line for line in result.stderr.splitlines() if ":nvcuda:" in line]
        return result

    return run


def as_fatbin(cubin):
    architecture = cubin[49]
    cubin += bytes(-len(cubin) % 8)
    entry = struct.pack("<HHIQIIHHI8xQ16x", 2, 0x101, 64, len(cubin), 0, 0, 8, 1, architecture, 0x11)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry + cubin)) + entry + cubin


@pytest.fixture(scope="session")
def images(installed, build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    assert installed.run(build / "testbin/probe", "write_images", cwd=folder).status == 0
    ptx = (folder / "good.ptx").read_text()
    (folder / "wrong.ptx").write_text(ptx.replace("trap;", "nonsense;"))
    (folder / "future.ptx").write_text(ptx.replace(".version 6.3", ".version 99.1"))
    (folder / "text.txt").write_text("no image at all")
    for kind in ("cubin", "fatbin"):
        whole = (folder / f"good.{kind}").read_bytes()
        (folder / f"half.{kind}").write_bytes(whole[: len(whole) // 2])
    (folder / "foreign.fatbin").write_bytes(as_fatbin((folder / "other.cubin").read_bytes()))
    return folder


def fetched(path):
    found = Path(os.environ.get("NVCUDA_DEPS", Path(__file__).parents[2] / ".deps"), path)
    if not found.exists():
        pytest.skip(f"{path} was not fetched")
    return found


@pytest.fixture(
    params=["11.8/nvidia/cuda_runtime/bin/cudart64_110", "12.9/nvidia/cuda_runtime/bin/cudart64_12"],
    ids=["11.8", "12.9"],
)
def cudart(request):
    return fetched(f"cudart-{request.param}.dll")


@pytest.fixture
def shims():
    """The build always has the newest."""
    labels = {"13.0": "cudart-13.0", "13.5": "headers"}
    return {
        name: fetched(f"{label}/nvidia/cu13/bin/x86_64/cudart64_13.dll") for name, label in labels.items()
    }


@pytest.fixture(params=["13.0", "13.5"])
def shim(request, shims, linux_runtime):
    return shims[request.param]


@pytest.fixture
def linux_runtime(installed):
    if not (path := installed.system32 / "libcudart.so.13").exists():
        pytest.skip("the install found no libcudart.so.13")
    return path


@pytest.fixture
def older_linux_runtime():
    return fetched("cudart-13.0/nvidia/cu13/lib/libcudart.so.13")


@pytest.fixture
def nvdisasm():
    return Path(shutil.which("nvdisasm") or fetched("disassembler/nvidia/cu13/bin/nvdisasm"))


@pytest.fixture
def cudart_13():
    return fetched("headers/nvidia/cu13/bin/x86_64/cudart64_13.dll")


@pytest.fixture
def nvml_import_library():
    return fetched("headers/nvidia/cu13/lib/x64/nvml.lib")


@pytest.fixture
def small_disk(tmp_path):
    """A folder with room for one page."""
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4k", "small", tmp_path]).returncode:
        pytest.skip("a full disk needs the right to mount one")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)
