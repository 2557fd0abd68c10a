"""An upgrade to a release that lacks some of the installed files."""

import pytest
from setup_support import SEVERAL_DLLS, SYSTEM32, make_prefix, make_stage, make_wine, pe_file, snapshot, write

SPARES = "drive_c/windows/wine-nvcuda"
HYBRID = "nvcudart_hybrid64"


@pytest.fixture
def proton(home):
    make_wine(home / "Proton/files")
    write(home / "Proton/toolmanifest.vdf", '"manifest" { "commandline" "/proton %verb%" }')
    return "--proton", write(home / "Proton/proton", "").parent


def without_record(folder):
    return {name: entry for name, entry in snapshot(folder).items() if "wine-nvcuda.json" not in name}


def test_a_prefix_ends_as_if_only_the_new_release_had_been_installed(setup, home, stage, proton):
    upgraded, fresh = prefixes = [make_prefix(home / name) for name in ("upgraded", "fresh")]
    for prefix in prefixes:
        write(prefix / SYSTEM32 / "NVML.dll", "theirs")
        user_reg = prefix / "user.reg"
        write(user_reg, user_reg.read_text().replace('"d3d11"', '"nvml"="builtin"\n"d3d11"'))
    before = snapshot(upgraded)
    make_stage(stage, dlls=SEVERAL_DLLS)
    assert setup("install", "--prefix", upgraded, *proton).status == 0
    assert (upgraded / SPARES / "nvml.dll").exists()
    make_stage(stage, "0.2.0")
    assert "Put the earlier NVML.dll back" in setup("install", "--prefix", upgraded, *proton).out
    setup("install", "--prefix", fresh, *proton)
    assert without_record(upgraded) == without_record(fresh)
    assert setup("list", "--prefix", upgraded).out.endswith("wine-nvcuda 0.2.0\n")
    setup("uninstall", "--prefix", upgraded)
    assert snapshot(upgraded) == before


def test_a_wine_build_gets_its_own_dll_back(setup, home, stage):
    wine = make_wine(home / "wine")
    theirs = write(home / "wine/lib/wine/x86_64-windows/nvml.dll", "stub")
    make_stage(stage, dlls=SEVERAL_DLLS)
    setup("install", "--wine-build", wine)
    make_stage(stage, "0.2.0")
    setup("install", "--wine-build", wine)
    assert theirs.read_text() == "stub" and not theirs.with_name("nvEncodeAPI64.dll").exists()


def test_what_the_user_changed_stays(setup, prefix, stage):
    make_stage(stage, dlls=SEVERAL_DLLS)
    setup("install", "--prefix", prefix)
    theirs, user_reg = write(prefix / SYSTEM32 / "nvml.dll", "theirs"), prefix / "user.reg"
    write(user_reg, user_reg.read_text().replace('"nvml"="native,builtin"', '"nvml"=""'))
    make_stage(stage, "0.2.0")
    assert "Left the nvml override alone" in setup("install", "--prefix", prefix).out
    setup("uninstall", "--prefix", prefix)
    assert theirs.read_text() == "theirs" and '"nvml"=""' in user_reg.read_text()


def test_a_plain_install_keeps_what_options_added(setup, home, prefix, stage, proton):
    make_stage(stage, dlls=["nvcuda", HYBRID])
    assert setup("install", "--prefix", prefix, *proton, "--hybrid", write(home / "a", pe_file())).status == 0
    make_stage(stage, "0.2.0")
    assert setup("install", "--prefix", prefix).status == 0
    for folder in (SYSTEM32, SPARES):
        assert (prefix / folder / f"{HYBRID}.dll").read_bytes() == pe_file()
        assert (prefix / folder / "nvcuda.dll").read_text() == "native 0.2.0"
    assert f'"{HYBRID}"="native,builtin"' in (prefix / "user.reg").read_text()
