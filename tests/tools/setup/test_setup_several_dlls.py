"""A stage with several DLLs: each has its own backup and its own override."""

import pytest
from setup_support import (
    SEVERAL_DLLS,
    SYSTEM32,
    USER_REG,
    assert_refused,
    make_stage,
    make_wine,
    snapshot,
    write,
)

OTHER_BRIDGE = USER_REG.replace('"d3d11"', '"nvapi64"="native"\n"NVML"="builtin,native"\n"d3d11"')


@pytest.fixture(autouse=True)
def several(stage):
    make_stage(stage, dlls=SEVERAL_DLLS)


def overrides(prefix):
    key = (prefix / "user.reg").read_text().partition(r"[Software\\Wine\\DllOverrides]")[2].partition("[")[0]
    return dict(line.replace('"', "").split("=") for line in key.splitlines() if line.startswith('"'))


def test_another_bridge_is_backed_up_and_its_other_dlls_stay(setup, prefix):
    write(prefix / "user.reg", OTHER_BRIDGE)
    theirs = write(prefix / SYSTEM32 / "NVML.dll", "their nvml")
    nvapi = write(prefix / SYSTEM32 / "nvapi64.dll", "their nvapi")
    before = snapshot(prefix)

    assert "Kept the earlier NVML.dll" in setup("install", "--prefix", prefix).out
    assert (theirs.read_text(), nvapi.read_text()) == ("native nvml 0.1.0", "their nvapi")
    assert (prefix / SYSTEM32 / "nvEncodeAPI64.dll").read_text() == "native nvEncodeAPI64 0.1.0"
    assert overrides(prefix) == {"nvapi64": "native", "d3d11": "native"} | dict.fromkeys(
        ["NVML", "nvcuda", "nvencodeapi64"], "native,builtin"
    )
    installed = snapshot(prefix)
    assert setup("install", "--prefix", prefix).status == 0
    assert snapshot(prefix) == installed

    assert setup("uninstall", "--prefix", prefix).status == 0
    assert snapshot(prefix) == before


def test_nvml_is_also_where_older_programs_look(setup, prefix):
    before = snapshot(prefix)
    setup("install", "--prefix", prefix)
    copy = prefix / "drive_c/Program Files/NVIDIA Corporation/NVSMI/nvml.dll"
    assert copy.read_text() == "native nvml 0.1.0"
    setup("uninstall", "--prefix", prefix)
    assert snapshot(prefix) == before

    setup("install", "--prefix", prefix)
    theirs = write(copy.parent.parent / "PhysX/their.dll", "added later")
    setup("uninstall", "--prefix", prefix)
    assert theirs.exists() and not copy.parent.exists()


def test_nvidia_smi_is_in_both_places_and_the_users_own_comes_back(setup, prefix):
    theirs = write(prefix / SYSTEM32 / "NVIDIA-SMI.exe", "theirs")
    before = snapshot(prefix)
    setup("install", "--prefix", prefix)
    copy = prefix / "drive_c/Program Files/NVIDIA Corporation/NVSMI/nvidia-smi.exe"
    assert theirs.read_text() == copy.read_text() == "nvidia-smi.exe 0.1.0"
    setup("uninstall", "--prefix", prefix)
    assert snapshot(prefix) == before


def test_another_copy_there_is_found_in_any_case_and_comes_back(setup, prefix):
    theirs = write(prefix / "drive_c/program files/Nvidia Corporation/nvsmi/NVML.DLL", "their nvml")
    before = snapshot(prefix)
    assert f"Kept the earlier NVML.DLL as {theirs.parent}/before" in setup("install", "--prefix", prefix).out
    assert theirs.read_text() == "native nvml 0.1.0"
    setup("uninstall", "--prefix", prefix)
    assert snapshot(prefix) == before


def test_one_changed_override_stays_and_the_others_return(setup, prefix):
    setup("install", "--prefix", prefix)
    user_reg = prefix / "user.reg"
    write(user_reg, user_reg.read_text().replace('"nvml"="native,builtin"', '"nvml"=""'))
    assert "Left the nvml override alone" in setup("uninstall", "--prefix", prefix).out
    assert overrides(prefix) == {"d3d11": "native", "nvcuda": "builtin", "nvml": ""}


@pytest.mark.parametrize(
    ("cause", "spoil"),
    [
        ("nvml.dll is missing", lambda prefix, stage: (stage / "native/nvml.dll").unlink()),
        ("DLLS is missing", lambda prefix, stage: (stage / "DLLS").unlink()),
        ("nvml.dll is a folder", lambda prefix, stage: (prefix / SYSTEM32 / "nvml.dll").mkdir()),
        ("Files is not a folder", lambda prefix, stage: write(prefix / "drive_c/Program Files", "")),
        (
            "the nvml override is not a plain string",
            lambda prefix, stage: write(
                prefix / "user.reg", OTHER_BRIDGE.replace('"builtin,native"', "dword:1")
            ),
        ),
    ],
)
def test_a_problem_with_a_later_dll_changes_nothing(setup, prefix, stage, cause, spoil):
    spoil(prefix, stage)
    before = snapshot(prefix)
    assert_refused(setup("install", "--prefix", prefix), cause)
    assert snapshot(prefix) == before


def test_each_dll_that_the_environment_overrides_is_named(setup, prefix, monkeypatch):
    monkeypatch.setenv("WINEDLLOVERRIDES", "nvcuda=n;nvml=;NVENCODEAPI64.DLL=b")
    warnings = setup("install", "--prefix", prefix).out.splitlines()[1:]
    assert [line.partition("; ")[2] for line in warnings] == [
        "take nvml out of it.",
        "take nvEncodeAPI64 out of it.",
    ]


def test_a_wine_build_gets_them_all(setup, home):
    build = make_wine(home / "wine").parent.parent
    before = snapshot(build)
    assert setup("install", "--wine-build", build).status == 0
    assert (build / "lib/wine/x86_64-windows/nvml.dll").read_text() == "builtin nvml 0.1.0"
    said = setup("uninstall", "--wine-build", build).out
    assert [dll for dll in SEVERAL_DLLS if f"system32/{dll}.dll" in said] == list(SEVERAL_DLLS)
    assert snapshot(build) == before
