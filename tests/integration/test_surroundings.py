"""Where the files may be put, and what happens when something around them is wrong."""

import re
import shutil
import struct
import subprocess
import sys

import pytest
from harness.files import replaced

NO_DEVICE, NOT_INITIALIZED = "100", "3"


def assert_no_driver(run, *words):
    assert run.shown["cuInit(0)"] == NO_DEVICE
    assert run.shown["cuDeviceGetCount(&count)"] == NOT_INITIALIZED
    assert (run.shown["found cuInit"], run.shown["name"]) == ("1", "CUDA_ERROR_NO_DEVICE")
    [line] = run.log
    assert all(word in line for word in words), line


def test_a_driver_that_does_not_load_is_named_once(probe, tmp_path):
    (tmp_path / "libcuda.so.1").write_text("short")
    assert_no_driver(
        probe("start", LD_LIBRARY_PATH=tmp_path, WINEDEBUG="-all"), "libcuda.so.1", "file too short"
    )


def test_a_driver_that_finds_no_gpu_is_named_once(probe):
    [line] = probe("start", CUDA_VISIBLE_DEVICES="-1", WINEDEBUG="-all").log
    assert "cuInit gave CUDA_ERROR_NO_DEVICE" in line


def test_a_missing_unix_library_is_named(probe, installed):
    with replaced(installed.system32 / "nvbridge.so", None):
        assert_no_driver(probe("start", WINEDEBUG="-all"), "cannot load nvbridge.so", "system32")


def test_a_unix_library_of_another_build_is_refused(probe, installed):
    library = installed.system32 / "nvbridge.so"
    other, changes = re.subn(rb"(\d+\.\d+\.\d+-)[0-9a-f]{16}", rb"\1anotherinterface", library.read_bytes())
    assert changes
    with replaced(library, other):
        run = probe("start", WINEDEBUG="-all")
    assert_no_driver(run, "nvbridge.dll", "nvbridge.so", "anotherinterface", "different builds")


def test_the_builtin_form_works_from_winedllpath(probe, installed, build, tmp_path):
    builtin = (build / "stage/x86_64-windows/nvcuda.dll").read_bytes()
    assert builtin[0x40:0x50] == b"Wine builtin DLL"
    assert builtin[0x60:] == (build / "stage/native/nvcuda.dll").read_bytes()[0x60:]
    with (
        replaced(installed.system32 / "nvcuda.dll", builtin),
        replaced(installed.system32 / "nvbridge.so", None),
    ):
        settings = {"WINEDLLPATH": build / "stage", "WINEDLLOVERRIDES": "nvcuda,nvbridge=b"}
        run = probe("start", HOME=tmp_path, NVCUDA_STATS="~/stats", **settings)
    assert run.shown["cuInit(0)"] == "0"
    # The unix library has started in full, though Wine runs none of its constructors on this route.
    assert list(tmp_path.glob("stats/probe-*"))


def test_the_three_files_work_beside_a_program(installed, build, tmp_path):
    folder = tmp_path / "mes données (1)"
    folder.mkdir()
    for name in ("native/nvcuda.dll", "native/nvbridge.dll", "x86_64-unix/nvbridge.so"):
        shutil.copy(build / "stage" / name, folder)
    shutil.copy(build / "testbin/probe.exe", folder)
    with replaced(installed.system32 / "nvbridge.so", None):
        assert "cuInit(0) = 0" in installed.run(folder / "probe", "start").stdout


def test_a_lone_copy_beside_a_program_uses_the_installed_unix_library(installed, build, tmp_path):
    for name in ("testbin/probe.exe", "stage/native/nvcuda.dll"):
        shutil.copy(build / name, tmp_path)
    assert "cuInit(0) = 0" in installed.run(tmp_path / "probe", "start").stdout
    dll = tmp_path / "nvcuda.dll"
    dll.write_bytes(re.sub(rb"(\d+\.\d+\.\d+-)[0-9a-f]{16}", rb"\1anotherinterface", dll.read_bytes()))
    assert "delete any copy" in installed.run(tmp_path / "probe", "start").stderr


def test_each_dll_has_a_drivers_file_version_and_our_product_version(build):
    version = (build / "stage/VERSION").read_text().strip()
    for content in (path.read_bytes() for path in (build / "stage/native").iterdir()):
        _, major, last, second_last = struct.unpack_from(
            "<4H", content, content.index(b"\xbd\x04\xef\xfe") + 8
        )
        # Programs read the driver's version from the last five digits: 32.0.15.8088 is 580.88.
        assert major == 32 and 58000 <= second_last % 10 * 10000 + last < 70000
        assert f"FileVersion\0\x0032.0.{second_last}.{last}".encode("utf-16-le") in content
        assert f"ProductVersion\0{version}".encode("utf-16-le") in content


def test_wine_can_map_each_dll_in_place_of_reading_it(build):
    for content in (path.read_bytes() for path in (build / "stage").glob("native*/*.dll")):
        [header] = struct.unpack_from("<I", content, 0x3C)
        section_alignment, file_alignment = struct.unpack_from("<2I", content, header + 56)
        assert file_alignment == section_alignment == 4096


@pytest.mark.mock_driver
def test_a_name_that_the_driver_lacks_is_not_found(probe, build):
    run = probe("names", build / "testbin/importer.dll", LD_LIBRARY_PATH=build / "testbin/driver-11040")
    assert run.shown['!!find_export("cuCtxGetDevice_v2")'] == "0"
    assert (
        run.shown['!!find_export("cuCtxGetDevice")'] == run.shown['!!find_export("cuD3D11GetDevice")'] == "1"
    )
    assert run.shown["call_import()"] == "801"
    [line] = run.log
    assert "has no cuCtxGetDevice_v2" in line


def test_with_no_driver_every_name_is_found(probe, tmp_path):
    (tmp_path / "libcuda.so.1").write_text("short")
    run = probe("names", LD_LIBRARY_PATH=tmp_path)
    assert (run.shown["missing"], run.log) == ("0", [])


@pytest.mark.mock_driver
def test_an_old_driver_fails_only_what_it_lacks(probe, build):
    [line] = probe(
        "other_driver", LD_LIBRARY_PATH=build / "testbin/driver-11040", TEST_DRIVER_VERSION=11040
    ).log
    assert "has no cuLibraryLoadData" in line


@pytest.mark.mock_driver
def test_functions_newer_than_the_headers_are_not_given_out(probe):
    assert len(probe("other_driver", TEST_DRIVER_VERSION=99000).log) == 2


def test_each_refusal_names_what_was_asked_for(probe):
    run = probe("refused")
    assert set(run.shown.values()) == {"801"}
    resource, memory = run.log
    assert "cuGraphicsD3D9RegisterResource" in resource and "Direct3D resources" in resource
    assert "CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP" in memory


def test_cuda_13_without_its_dll_says_what_is_missing(probe, cudart_13, installed):
    with replaced(installed.system32 / "nvcudart_hybrid64.dll", None):
        run = probe("runtime", cudart_13, WINEDEBUG="-all")
    assert run.shown["cudaGetDeviceCount"] != "0"
    [line] = run.log
    assert "nvcudart_hybrid64.dll" in line and "nvcuda-setup install" in line


def test_cuda_13_uses_the_runtime_that_setup_installed(probe, cudart_13, installed, build):
    setup = [sys.executable, build / "stage/nvcuda-setup"]
    target = ["--prefix", installed.path, "--wine", installed.wine]
    hybrid = build / "testbin/hybrid/nvcudart_hybrid64.dll"
    subprocess.run([*setup, "install", *target, "--hybrid", hybrid], env=installed.environment(), check=True)
    try:
        run = probe("runtime", cudart_13)
    finally:
        subprocess.run([*setup, "uninstall", *target], env=installed.environment(), check=True)
        installed.install(build / "stage")
    assert (run.shown["cudaGetDeviceCount"], run.shown["count"], run.log) == ("0", "13", [])


@pytest.mark.mock_driver
@pytest.mark.parametrize(
    ("adapters", "gpus", "shared"),
    [
        (["VEN_8086&DEV_1", "VEN_10DE&DEV_2"], 1, "2"),
        (["VEN_0000&DEV_0"], 1, "1"),
        (["VEN_8086&DEV_1"], 1, "0"),
        (["VEN_10DE&DEV_1", "VEN_10DE&DEV_2"], 1, "0"),
        (["VEN_10DE&DEV_1"], 2, "0"),
    ],
)
def test_the_only_nvidia_adapter_shares_its_luid_with_the_only_gpu(probe, adapters, gpus, shared):
    assert probe("luid", *adapters, TEST_DRIVER_DEVICES=gpus).shown["adapter"] == shared
