"""Where the Linux runtime of CUDA 13 comes from. A folder of wheels plays the registry."""

import hashlib
import subprocess
import sys
import zipfile

import pytest
from nvcuda_setup.install import runtime
from setup_support import SYSTEM32, assert_refused, make_stage, make_wine, pe_file, snapshot, write

HYBRID, SONAME = "nvcudart_hybrid64.dll", "libcudart.so.13"


@pytest.fixture(scope="module")
def runtimes(tmp_path_factory):
    """The bytes of a library for each version."""
    built = {}
    for version in (12090, 13000, 13020, 13050):
        path = tmp_path_factory.mktemp("runtime") / SONAME
        source = f"int cudaRuntimeGetVersion(int *version) {{ *version = {version}; return 0; }}"
        subprocess.run(["cc", "-shared", "-xc", "-", "-o", path], input=source.encode(), check=True)
        built[version] = path.read_bytes()
    return built


@pytest.fixture(autouse=True)
def bare_machine(stage, home, monkeypatch):
    make_stage(stage, dlls=["nvcuda", "nvcudart_hybrid64"])
    write(stage / "RUNTIME", "nvidia-cuda-runtime==13.5.76 manylinux2014_x86_64 " + "0" * 64)
    for name in ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(runtime, "TOOLKITS", [f"{home.relative_to('/').parent}/cuda*"])
    monkeypatch.setattr(runtime.linux_libraries, "places", lambda soname: [])
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if "site-packages" not in entry])
    monkeypatch.setenv("PIP_NO_INDEX", "1")


@pytest.fixture
def registry(stage, tmp_path, runtimes, monkeypatch):
    wheel = tmp_path / "wheels/nvidia_cuda_runtime-13.5.76-py3-none-manylinux2014_x86_64.whl"
    wheel.parent.mkdir()
    with zipfile.ZipFile(wheel, "w") as archive:
        info = "nvidia_cuda_runtime-13.5.76.dist-info"
        archive.writestr(
            f"{info}/METADATA", "Metadata-Version: 2.1\nName: nvidia-cuda-runtime\nVersion: 13.5.76\n"
        )
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\n")
        archive.writestr(runtime.IN_A_WHEEL, runtimes[13050])
    pin = (stage / "RUNTIME").read_text().replace("0" * 64, hashlib.sha256(wheel.read_bytes()).hexdigest())
    write(stage / "RUNTIME", pin)
    monkeypatch.setenv("PIP_FIND_LINKS", str(wheel.parent))
    return wheel


def installed_runtime(prefix):
    path = prefix / SYSTEM32 / SONAME
    return path.read_bytes() if path.exists() else None


def test_the_newest_that_works_is_copied_and_stays(setup, prefix, tmp_path, runtimes, monkeypatch):
    before = snapshot(prefix)
    write(tmp_path / f"cuda-13.0/lib64/{SONAME}", runtimes[13000])
    write(tmp_path / f"cuda-13.9/lib64/{SONAME}", runtimes[13050][:3000])
    newest = write(tmp_path / f"my cónda/lib/{SONAME}", runtimes[13020])
    monkeypatch.setenv("CONDA_PREFIX", str(newest.parents[1]))
    assert f"runtime 13.2, from {newest}" in setup("install", "--prefix", prefix).out
    newest.unlink()
    assert setup("install", "--prefix", prefix).status == 0
    assert installed_runtime(prefix) == runtimes[13020]
    setup("uninstall", "--prefix", prefix)
    assert snapshot(prefix) == before


def test_the_downloads_count_only_in_a_source_tree(setup, prefix, stage, runtimes):
    write(stage.parent / ".deps/runtime" / runtime.IN_A_WHEEL, runtimes[13050])
    setup("install", "--prefix", prefix, "--offline")
    assert installed_runtime(prefix) is None
    write(stage.parent / "configure.ac", "")
    setup("install", "--prefix", prefix, "--offline")
    assert installed_runtime(prefix) == runtimes[13050]


def test_a_given_file_wins(setup, prefix, home, tmp_path, runtimes):
    write(tmp_path / f"cuda/lib64/{SONAME}", runtimes[13050])
    write(home / "any náme", runtimes[13000])
    assert setup("install", "--prefix", prefix, "--runtime", "~/any náme").status == 0
    assert installed_runtime(prefix) == runtimes[13000]


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("none", "No such file"),
        ("windows", "invalid ELF header"),
        ("cut", "that loads here"),
        ("old", "version 12090"),
    ],
)
def test_a_wrong_file_is_refused(setup, prefix, home, runtimes, kind, cause):
    if content := {"windows": pe_file(), "cut": runtimes[13000][:3000], "old": runtimes[12090]}.get(kind):
        write(home / "given", content)
    before = snapshot(prefix)
    assert_refused(setup("install", "--prefix", prefix, "--runtime", home / "given"), cause)
    assert snapshot(prefix) == before


def test_with_none_the_pinned_wheel_is_downloaded_once(setup, prefix, registry, runtimes):
    assert "Downloading nvidia-cuda-runtime==13.5.76 with pip" in setup("install", "--prefix", prefix).out
    assert installed_runtime(prefix) == runtimes[13050]
    assert "Downloading" not in setup("install", "--prefix", prefix).out


@pytest.mark.parametrize("place", ["toolkit", "prefix"])
def test_an_older_one_gives_way_to_the_download(setup, prefix, tmp_path, registry, runtimes, place):
    older = write(tmp_path / ("cuda/lib64" if place == "toolkit" else "given") / SONAME, runtimes[13000])
    if place == "prefix":
        assert "older than 13.5" in setup("install", "--prefix", prefix, "--runtime", older).out
    assert "older" not in setup("install", "--prefix", prefix).out.replace(str(tmp_path), "")
    assert installed_runtime(prefix) == runtimes[13050]


@pytest.mark.parametrize("offline", [False, True])
def test_with_no_download_an_older_one_gets_a_warning(setup, prefix, tmp_path, runtimes, offline):
    write(tmp_path / f"cuda/lib64/{SONAME}", runtimes[13000])
    result = setup("install", "--prefix", prefix, *["--offline"] * offline)
    assert (result.status, installed_runtime(prefix)) == (0, runtimes[13000])
    assert "older than 13.5" in result.out and ("download failed" in result.out) != offline


def test_an_upgrade_that_brings_none_keeps_the_earlier_one(setup, prefix, home, stage, runtimes):
    wine, given = make_wine(home / "wine"), write(home / "given", runtimes[13050])
    places = [("--prefix", prefix), ("--wine-build", wine)]
    for place in places:
        assert setup("install", *place, "--runtime", given).status == 0
    make_stage(stage, "0.2.0")
    for place in places:
        assert setup("install", *place).status == 0
    assert [path.read_bytes() for path in home.rglob(SONAME)] == [runtimes[13050]] * 2


@pytest.mark.parametrize("reason", ["offline", "no registry", "another wheel"])
def test_without_one_the_rest_installs_and_one_line_says_so(setup, prefix, registry, reason):
    if reason == "no registry":
        registry.unlink()
    elif reason == "another wheel":
        registry.write_bytes(registry.read_bytes() + b"\0")
    result = setup("install", "--prefix", prefix, *["--offline"] * (reason == "offline"))
    assert (result.status, installed_runtime(prefix)) == (0, None) and (prefix / SYSTEM32 / HYBRID).exists()
    assert ("Downloading" in result.out) == (reason != "offline")
    [line] = [line for line in result.out.splitlines() if SONAME in line]
    assert "CUDA 13 programs need" in line and "--runtime FILE" in line


@pytest.mark.parametrize("by_hand", [False, True])
def test_nvidias_own_dll_wins_and_needs_no_runtime(setup, prefix, home, registry, by_hand):
    dll = prefix / SYSTEM32 / HYBRID
    if by_hand:
        write(dll, pe_file())
    else:
        assert (
            "Downloading"
            not in setup("install", "--prefix", prefix, "--hybrid", write(home / "a", pe_file())).out
        )
    assert f"Kept NVIDIA's {HYBRID}" in setup("install", "--prefix", prefix).out
    assert (dll.read_bytes(), installed_runtime(prefix)) == (pe_file(), None)
    dll.unlink()
    setup("install", "--prefix", prefix)
    assert dll.read_text() == "native nvcudart_hybrid64 0.1.0" and installed_runtime(prefix)


def test_a_wine_build_gets_it_beside_the_unix_library(setup, home, tmp_path, runtimes):
    write(tmp_path / f"cuda/lib64/{SONAME}", runtimes[13050])
    build = make_wine(home / "wine").parent.parent
    assert setup("install", "--wine-build", build).status == 0
    assert (build / "lib/wine/x86_64-unix" / SONAME).read_bytes() == runtimes[13050]
