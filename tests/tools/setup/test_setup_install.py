"""Install, upgrade and uninstall in a prefix that is not running."""

import errno
import os
import shutil

import pytest
from nvcuda_setup.base import files
from setup_support import (
    SYSTEM32,
    USER_REG,
    assert_refused,
    make_prefix,
    make_stage,
    pe_file,
    snapshot,
    write,
)

NATIVE_REG = USER_REG.replace('"nvcuda"="builtin"', '"nvcuda"="native,builtin"')


def test_install_copies_both_files_and_sets_only_the_global_override(setup, prefix, stage):
    assert setup("install", "--prefix", prefix).status == 0
    shutil.rmtree(stage)
    assert (prefix / SYSTEM32 / "nvcuda.dll").read_text() == "native 0.1.0"
    assert (prefix / SYSTEM32 / "nvbridge.so").read_text() == "unix 0.1.0"
    assert (prefix / "user.reg").read_text() == NATIVE_REG


@pytest.mark.parametrize("earlier", ["none", "file", "same as ours", "link", "dangling link", "upper case"])
def test_repeats_change_nothing_and_uninstall_restores_everything(setup, home, prefix, earlier):
    dll, stub = prefix / SYSTEM32 / "nvcuda.dll", write(home / "proton/nvcuda.dll", "stub")
    if earlier in ("file", "same as ours"):
        write(dll, "theirs" if earlier == "file" else "native 0.1.0").chmod(0o444)
    elif earlier == "upper case":
        dll = write(dll.with_name("NVCUDA.DLL"), "theirs")
    elif earlier != "none":
        dll.symlink_to(stub if earlier == "link" else "../gone.dll")
    (prefix / "user.reg").chmod(0o600)
    before = snapshot(home)

    assert setup("install", "--prefix", prefix).status == 0
    assert [path for path in dll.parent.iterdir() if path.name.lower() == "nvcuda.dll"] == [dll]
    assert dll.read_text() == "native 0.1.0"
    assert stub.read_text() == "stub"
    installed = snapshot(home)
    assert setup("install", "--prefix", prefix).status == 0
    assert snapshot(home) == installed

    for message in ("Removed wine-nvcuda 0.1.0", "wine-nvcuda is not installed"):
        assert setup("uninstall", "--prefix", prefix).out.startswith(message)
        assert snapshot(home) == before


def test_upgrade_keeps_the_first_backup_and_spares_an_open_file(setup, prefix, stage):
    dll = write(prefix / SYSTEM32 / "nvcuda.dll", "theirs")
    before = snapshot(prefix)
    setup("install", "--prefix", prefix)
    make_stage(stage, "0.2.0")
    with dll.open() as in_use:
        setup("install", "--prefix", prefix)
        assert in_use.read() == "native 0.1.0"
    assert dll.read_text() == "native 0.2.0"
    assert setup("list", "--prefix", prefix).out.endswith("wine-nvcuda 0.2.0\n")
    setup("uninstall", "--prefix", prefix)
    assert snapshot(prefix) == before


@pytest.mark.parametrize("install_again", [False, True])
def test_what_the_user_changed_after_the_install_survives(setup, prefix, install_again):
    dll = write(prefix / SYSTEM32 / "nvcuda.dll", "first")
    setup("install", "--prefix", prefix)
    write(dll, "second")
    changed_reg = USER_REG.replace('"builtin"', '"builtin,native"')
    write(prefix / "user.reg", changed_reg)
    assert "nvcuda.dll changed since" in setup("list", "--prefix", prefix).out
    if install_again:
        setup("install", "--prefix", prefix)
        assert dll.read_text() == "native 0.1.0"

    result = setup("uninstall", "--prefix", prefix)
    (first,) = set(dll.parent.iterdir()) - {dll}
    assert (first.read_text(), dll.read_text()) == ("first", "second")
    assert str(first) in result.out
    assert (prefix / "user.reg").read_text() == changed_reg

    setup("install", "--prefix", prefix)
    assert first.read_text() == "first"


def test_the_backup_returns_although_our_file_was_deleted(setup, prefix):
    dll = write(prefix / SYSTEM32 / "nvcuda.dll", "theirs")
    before = snapshot(prefix)
    setup("install", "--prefix", prefix)
    dll.unlink()
    setup("uninstall", "--prefix", prefix)
    assert snapshot(prefix) == before


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(USER_REG.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(USER_REG.replace('"nvcuda"="builtin"\n', ""), id="no value"),
        pytest.param(USER_REG.replace('"nvcuda"="builtin"\n', "").replace("\n", "\r\n"), id="no value, CRLF"),
        pytest.param(USER_REG.replace('"builtin"', '""'), id="disabled"),
        pytest.param(USER_REG.replace('"builtin"', '"native"'), id="already native"),
        pytest.param(USER_REG.replace('"builtin"', r'"a\"b\\c\x00e9"'), id="escapes"),
        pytest.param(USER_REG.replace("DllOverrides", "dlloverrides").replace("nvcuda", "NvCuda"), id="case"),
        pytest.param(USER_REG.replace(r"Wine\\DllOverrides", r"Wine\\Other"), id="no key"),
        pytest.param(USER_REG + '\n[Software\\\\Wine\\\\DllOverrides]\n"nvcuda"="b"\n', id="key twice"),
        pytest.param(USER_REG + '"stray"="\udcff"\n', id="not UTF-8"),
    ],
)
def test_user_reg_comes_back_byte_for_byte(setup, prefix, text):
    original = text.encode(errors="surrogateescape")
    user_reg = write(prefix / "user.reg", original)
    assert setup("install", "--prefix", prefix).status == 0
    last_key = (
        user_reg.read_bytes().lower().rpartition(rb"[software\\wine\\dlloverrides]")[2].partition(b"[")[0]
    )
    assert b'\n"nvcuda"="native,builtin"' + (b"\r\n" if "\r" in text else b"\n") in last_key
    assert setup("uninstall", "--prefix", prefix).status == 0
    assert user_reg.read_bytes() == original


def test_a_key_that_we_made_stays_once_it_holds_other_overrides(setup, prefix):
    user_reg = write(prefix / "user.reg", "WINE REGISTRY Version 2")
    setup("install", "--prefix", prefix)
    write(user_reg, user_reg.read_text() + '"dxgi"="native"\n')
    setup("uninstall", "--prefix", prefix)
    assert [line.split()[0] for line in user_reg.read_text().splitlines()[2:]] == [
        r"[Software\\Wine\\DllOverrides]",
        '"dxgi"="native"',
    ]


def test_linked_drive_c_and_user_reg_and_odd_folder_case(setup, home, prefix):
    (prefix / SYSTEM32).rename(prefix / "drive_c/windows/System32")
    for name in ("drive_c", "user.reg"):
        (prefix / name).rename(home / name)
        (prefix / name).symlink_to(home / name)
    assert setup("install", "--prefix", prefix).status == 0
    assert (home / "drive_c/windows/System32/nvcuda.dll").is_file()
    assert (home / "user.reg").read_text() == NATIVE_REG


@pytest.mark.parametrize("spelling", ["{prefix}//", "~/{name}", "./{name}/", "link"])
def test_spellings_of_the_prefix(setup, home, prefix, monkeypatch, spelling):
    monkeypatch.chdir(home)
    (home / "link").symlink_to(prefix)
    setup("install", "--prefix", spelling.format(prefix=prefix, name=prefix.name))
    assert (prefix / SYSTEM32 / "nvcuda.dll").is_file()


def test_default_is_wineprefix_then_dot_wine(setup, home, prefix, monkeypatch):
    default = make_prefix(home / ".wine")
    assert f"in {default}." in setup("install").out
    monkeypatch.setenv("WINEPREFIX", f"{prefix}/")
    assert f"in {prefix}." in setup("install").out


def test_an_empty_option_does_not_mean_the_default_prefix(setup, home):
    before = snapshot(make_prefix(home / ".wine"))
    with pytest.raises(SystemExit, match="2"):
        setup("install", "--prefix", "")
    assert snapshot(home / ".wine") == before


@pytest.mark.parametrize(
    ("cause", "spoil"),
    [
        ("there is no folder", shutil.rmtree),
        ("no drive_c/windows/system32", lambda prefix: shutil.rmtree(prefix / "drive_c")),
        ("no system.reg", lambda prefix: (prefix / "system.reg").unlink()),
        ("32-bit", lambda prefix: write(prefix / "system.reg", "WINE REGISTRY Version 2\r\n#arch=win32\r\n")),
        (
            "32-bit",
            lambda prefix: (
                (prefix / "system.reg").unlink(),
                write(prefix / SYSTEM32 / "ntdll.dll", pe_file(0x14C)),
            ),
        ),
        ("user.reg is missing or damaged", lambda prefix: write(prefix / "user.reg", "")),
        (
            "not a plain string",
            lambda prefix: write(prefix / "user.reg", USER_REG.replace('"builtin"', "dword:1")),
        ),
        ("is a folder", lambda prefix: (prefix / SYSTEM32 / "nvcuda.dll").mkdir()),
        (
            "links out of the prefix",
            lambda prefix: ((prefix / SYSTEM32).rmdir(), (prefix / SYSTEM32).symlink_to(prefix.parent)),
        ),
    ],
)
def test_an_unusable_prefix_is_refused_untouched(setup, home, prefix, cause, spoil):
    spoil(prefix)
    before = snapshot(home)
    assert_refused(setup("install", "--prefix", prefix), cause)
    assert snapshot(home) == before


def test_another_users_prefix_is_refused(setup, prefix, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: prefix.stat().st_uid + 1)
    assert_refused(setup("install", "--prefix", prefix), "belongs to another user")


def test_two_installers_do_not_work_at_once(setup, prefix):
    with files.locked(prefix / SYSTEM32):
        assert_refused(setup("install", "--prefix", prefix), "another nvcuda-setup")


def test_an_incomplete_stage_changes_nothing(setup, prefix, stage):
    (stage / "native/nvcuda.dll").unlink()
    before = snapshot(prefix)
    assert_refused(setup("install", "--prefix", prefix), "nvcuda.dll is missing")
    assert snapshot(prefix) == before


@pytest.mark.parametrize(
    ("overrides", "warns"), [("dxgi=n;d3d11,nvcuda=b", True), ("nvcuda=n,b;dxgi=b", False)]
)
def test_an_override_in_the_environment_is_pointed_out(setup, prefix, monkeypatch, overrides, warns):
    monkeypatch.setenv("WINEDLLOVERRIDES", overrides)
    assert ("WINEDLLOVERRIDES" in setup("install", "--prefix", prefix).out) == warns


def test_hybrid_is_kept_by_a_plain_install_and_removed_with_the_rest(setup, home, prefix):
    hybrid = write(prefix / SYSTEM32 / "nvcudart_hybrid64.dll", "theirs")
    before = snapshot(prefix)
    setup("install", "--prefix", prefix, "--hybrid", write(home / "NVIDIA é/any name.DLL", pe_file()))
    setup("install", "--prefix", prefix)
    assert hybrid.read_bytes() == pe_file()
    assert "with nvcudart_hybrid64.dll" in setup("list", "--prefix", prefix).out
    setup("uninstall", "--prefix", prefix)
    assert snapshot(prefix) == before


@pytest.mark.parametrize(
    ("cause", "content"),
    [
        ("No such file", None),
        ("not a Windows DLL", b""),
        ("not a Windows DLL", b"\x7fELF" + bytes(200)),
        ("not a Windows DLL", pe_file(flags=0x22)),
        ("not a 64-bit x86 DLL", pe_file(machine=0x14C)),
        ("not a 64-bit x86 DLL", pe_file(machine=0xAA64)),
        ("cut short", pe_file()[:-1]),
    ],
    ids=["missing", "empty", "ELF", "program", "32-bit", "ARM", "truncated"],
)
def test_a_wrong_hybrid_file_is_refused(setup, home, prefix, cause, content):
    if content is not None:
        write(home / "hybrid.dll", content)
    before = snapshot(prefix)
    assert_refused(setup("install", "--prefix", prefix, "--hybrid", home / "hybrid.dll"), cause)
    assert snapshot(prefix) == before


def test_no_search_for_the_dll_finds_a_backup(setup, prefix):
    write(prefix / SYSTEM32 / "nvcuda.dll", "theirs")
    setup("install", "--prefix", prefix)
    found = {path.name for pattern in ("nvcuda.dll*", "*.dll") for path in (prefix / SYSTEM32).glob(pattern)}
    assert found == {"nvcuda.dll"}


@pytest.mark.parametrize(
    ("order", "warns"), [("b,n", False), ("builtin, native", False), ("b", True), ("d", True)]
)
def test_only_an_override_that_excludes_the_dll_gets_a_warning(setup, prefix, monkeypatch, order, warns):
    monkeypatch.setenv("WINEDLLOVERRIDES", f"nvcuda={order}")
    assert ("WINEDLLOVERRIDES" in setup("install", "--prefix", prefix).out) == warns


@pytest.mark.parametrize("error", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_is_named(setup, prefix, monkeypatch, error):
    def fail(_):
        raise OSError(error, os.strerror(error))

    monkeypatch.setattr(os, "fsync", fail)
    assert_refused(setup("install", "--prefix", prefix), f"{prefix / SYSTEM32}: {os.strerror(error)}")
