"""The release and the source tarball, unpacked outside the checkout."""

import hashlib
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from harness.hosts import Linux, scratch_prefix

pytestmark = pytest.mark.skipif(
    "NVCUDA_RELEASE" not in os.environ, reason="make check-release builds the tarballs for these"
)

WINE = os.environ.get("WINE", "wine")
OLDEST_GLIBC = (2, 28)
GLIBC_LIBRARIES = {"libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "ld-linux-x86-64.so.2"}
DRIVER_LIBRARIES = {
    f"lib{name}.so.1" for name in ("cuda", "nvidia-ml", "nvcuvid", "nvidia-encode", "nvoptix")
}


def given(name):
    return Path(os.environ[f"NVCUDA_{name}"])


def output(*command, **options):
    done = subprocess.run(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    assert done.returncode == 0, done.stdout[-6000:]
    return done.stdout


def make(folder, *arguments):
    ours = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")
    env = {name: value for name, value in os.environ.items() if name not in ours}
    # Another umask and time zone than the first build is likely to have had.
    env["TZ"] = "Pacific/Chatham"
    output("make", f"-j{len(os.sched_getaffinity(0))}", *arguments, cwd=folder, env=env, umask=0o077)


def unpack(tarball, folder):
    folder.mkdir()
    output("tar", "-xf", tarball, "-C", folder)
    (top,) = folder.iterdir()
    return top


def contents(tarball):
    with tarfile.open(tarball) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}


def digest(data):
    return hashlib.sha256(data).hexdigest()


def check_memory_subtest(host, program, **options):
    run = host.run(program, "memory", **options)
    assert run.status == 0 and run.observations, str(run)


@pytest.fixture
def release(tmp_path):
    return unpack(given("RELEASE"), tmp_path / "my downloads")


@pytest.fixture
def elf_files(release):
    found = [path for path in release.rglob("*") if path.is_file() and path.read_bytes()[:4] == b"\x7fELF"]
    assert {path.name for path in found} >= {"nvbridge.so", "nvcuda_test", "libcuda.so.1"}
    return found


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The source tarball, configured in its own tree."""
    top = unpack(given("DIST"), tmp_path_factory.mktemp("dist") / "elsewhere")
    output("./configure", "--prefix=/usr", *os.environ["NVCUDA_CONFIGURATION"].split(), cwd=top)
    return top


def test_elf_files_are_stripped_and_need_only_an_old_glibc(elf_files):
    for path in elf_files:
        text = output("readelf", "--wide", "--dynamic", "--version-info", "--section-headers", path)
        versions = [tuple(map(int, name.split("."))) for name in re.findall(r"Name: GLIBC_(\S+)", text)]
        assert versions or "[libc.so.6]" not in text, path
        assert all(version <= OLDEST_GLIBC for version in versions), path
        assert set(re.findall(r"\(NEEDED\).*\[(.*)\]", text)) <= GLIBC_LIBRARIES | DRIVER_LIBRARIES, path
        assert not re.search(r"\.symtab|\.debug_|RPATH|RUNPATH", text), path


def test_elf_files_run_on_the_old_glibc(release, elf_files):
    libraries = given("SYSROOT") / "lib64"
    path = f"{libraries}:{release / 'testbin/driver'}"
    loader = [str(libraries / "ld-2.28.so"), "--library-path", path]
    native_builds = set(release.glob("testbin/*_test"))
    check_memory_subtest(Linux(), release / "testbin/nvcuda_test", launcher=loader)
    for native in native_builds - {release / "testbin/nvcuda_test"}:
        assert "_" in output(*loader, native, "--list", env={"LD_BIND_NOW": "1"})

    # A function newer than the sysroot links without a version, and only binding it shows that.
    for library in set(elf_files) - native_builds:
        env = {"LD_BIND_NOW": "1", "LD_PRELOAD": f"./{library.name}"}
        getconf = given("SYSROOT") / "usr/bin/getconf"
        assert output(*loader, getconf, "GNU_LIBC_VERSION", env=env, cwd=library.parent) == "glibc 2.28\n"


@pytest.mark.parametrize("kind", ["RELEASE", "DIST"])
def test_holds_nothing_of_nvidias(kind):
    folders = re.findall(r"--with-cuda-\w+=(\S+)", os.environ["NVCUDA_CONFIGURATION"])
    theirs = {path.name for folder in folders for path in Path(folder).iterdir() if path.is_file()}
    assert "cuda.h" in theirs
    for name, data in contents(given(kind)).items():
        assert Path(name).name not in theirs
        assert not re.search(rb"(?i)copyright[^\n\0]{0,30}\d{4},? +nvidia", data), name
        # The release is built from the source tarball, so it has no other way to get a binary.
        assert kind == "RELEASE" or not data.startswith((b"\x7fELF", b"MZ", b"PK\3\4", b"!<arch>")), name


def test_prefix_outlives_the_release_folder_and_an_update(release, tmp_path):
    tests = shutil.copytree(release / "testbin", tmp_path / "testbin")
    with scratch_prefix(WINE, release, {"LD_LIBRARY_PATH": str(tests / "driver")}) as prefix:
        shutil.rmtree(release)
        check_memory_subtest(prefix, tests / "nvcuda_test")
        assert prefix.run("wineboot", "-u").status == 0
        prefix.stop()
        check_memory_subtest(prefix, tests / "nvcuda_test")


def test_release_runs_its_own_tests(release):
    printed = output(release / "run-tests", "--test-driver", "--wine", WINE, "environment", cwd="/")
    assert re.search(r"^ok +environment on wine", printed, re.MULTILINE), printed


@pytest.mark.parametrize("destination", ["package", "a package"])
def test_source_tarball_installs(source, release, tmp_path, destination):
    root = tmp_path / destination
    make(source, "install", f"DESTDIR={root}")
    with scratch_prefix(WINE, None, {"LD_LIBRARY_PATH": str(release / "testbin/driver")}) as prefix:
        prefix.stop()
        output(root / "usr/bin/nvcuda-setup", "install", "--prefix", prefix.path)
        check_memory_subtest(prefix, release / "testbin/nvcuda_test")
    make(source, "uninstall", f"DESTDIR={root}")
    assert not [path for path in root.rglob("*") if not path.is_dir()]


def test_another_folder_builds_the_same_bytes(source):
    make(source, "release", f"SYSROOT={given('SYSROOT')}")
    for first in (given("DIST"), given("RELEASE")):
        second = source / first.name
        # File by file first, to name what differs.
        before, after = ({name: digest(data) for name, data in contents(t).items()} for t in (first, second))
        assert before == after
        assert digest(first.read_bytes()) == digest(second.read_bytes())
