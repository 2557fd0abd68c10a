"""Installing for a whole Wine build."""

import shutil

import pytest
from setup_support import assert_refused, make_wine, pe_file, snapshot, write


@pytest.mark.parametrize(
    ("root", "dlls", "named"),
    [
        pytest.param(".", "lib/wine", "bin/wine", id="upstream"),
        pytest.param(".", "lib64/wine", ".", id="WineHQ"),
        pytest.param("usr", "lib/x86_64-linux-gnu/wine", "usr/bin/wine", id="Debian"),
        pytest.param("files", "lib64/wine", ".", id="Proton"),
    ],
)
def test_install_upgrade_and_uninstall(setup, home, root, dlls, named):
    build = home / "Wine 10 é"
    make_wine(build / root, dlls=dlls)
    dll = write(build / root / dlls / "x86_64-windows/nvcuda.dll", "stub")
    before = snapshot(build)
    for _ in range(2):
        assert "wineboot -u" in setup("install", "--wine-build", build / named).out
    assert dll.read_text() == "builtin 0.1.0"
    assert (build / root / dlls / "x86_64-unix/nvbridge.so").read_text() == "unix 0.1.0"
    # Wine copies every builtin in this folder into new prefixes, so the backup must be elsewhere.
    assert sorted(path.name for path in dll.parent.iterdir()) == ["ntdll.dll", "nvcuda.dll", "nvidia-smi.exe"]
    setup("uninstall", "--wine-build", build / named)
    assert snapshot(build) == before


def test_refusals(setup, home):
    assert_refused(setup("install", "--wine-build", home), "neither a wine program nor")
    wine = make_wine(home / "wine")
    hybrid = write(home / "hybrid.dll", pe_file())
    assert_refused(setup("install", "--wine-build", wine, "--hybrid", hybrid), "belongs in a prefix")
    shutil.rmtree(home / "wine/lib/wine/x86_64-unix")
    assert_refused(setup("install", "--wine-build", wine), "is it a 64-bit Wine?")
