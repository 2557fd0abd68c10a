"""The notice of long compiling. The mock driver's JIT takes as long as an image's comment says."""

import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

NOTICE = "the driver has spent 5 s compiling PTX"


def slow_ptx(path):
    path.write_text("// compiling it takes 600000 ms and 0 MiB\n.version 6.3\n.target sm_52\n")
    return path


@pytest.mark.mock_driver
def test_a_long_load_is_named_while_it_lasts(probe, tmp_path, shims, linux_runtime):
    path = slow_ptx(tmp_path / "M's $(kérnels).ptx")
    settings = {"until": "nvcuda-setup warm", "CUDA_CACHE_PATH": tmp_path}
    with ThreadPoolExecutor(6) as pool:
        runs = {
            way: pool.submit(probe, "load", way, path, **settings)
            for way in ("file", "library_file", "data", "link")
        }
        runs["runtime"] = pool.submit(probe, "library", shims["13.5"], path, program="runtime13", **settings)
    lines = {way: line for way, run in runs.items() for [line] in [run.result().log]}
    assert all(NOTICE in line for line in lines.values())
    for way in ("file", "library_file", "runtime"):
        command = shlex.split(lines[way].partition("folder: ")[2])
        assert command == [f"CUDA_CACHE_PATH={tmp_path}", "nvcuda-setup", "warm", str(path)]
    assert "'probe.exe' has in memory" in lines["data"] and lines["data"].endswith("/testbin'")
    assert "for a link" in lines["link"]


@pytest.mark.mock_driver
def test_short_loads_add_up_to_one_notice_that_warm_prevents(probe, installed, build, tmp_path):
    """The images are in the program's own file, and go through the runtime's private table."""
    caches = [tmp_path / name for name in ("cold", "warm")]
    warm = [build / "stage/nvcuda-setup", "warm", "--jobs=30", build / "testbin/slow_images.exe"]
    caches[0].mkdir()
    subprocess.run(warm, env=installed.environment({"CUDA_CACHE_PATH": str(caches[1])}), check=True)
    cold, warmed = (probe(program="slow_images", CUDA_CACHE_PATH=cache) for cache in caches)
    [line] = cold.log
    assert f"{NOTICE}, now that of 'slow_images.exe'" in line and line.endswith(f"warm '{warm[-1]}'")
    assert warmed.log == [] and (caches[1] / "log").read_text().count("start") == 16


def test_warm_compiles_good_ptx_and_names_bad(installed, build, images, tmp_path):
    command = [build / "stage/nvcuda-setup", "warm", images / "good.ptx", images / "wrong.ptx"]
    env = installed.environment({"CUDA_CACHE_PATH": str(tmp_path)})
    run = subprocess.run(command, env=env, capture_output=True, text=True)
    assert run.returncode == 1 and "1 of 2 images ready" in run.stdout
    assert "wrong.ptx failed: cuModuleLoadData gives" in run.stderr
