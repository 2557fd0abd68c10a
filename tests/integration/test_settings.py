"""Folders and switches as people type them, and debug options that cannot do their job."""

import json

import pytest

FOLDERS = ["NVCUDA_STATS", "NVCUDA_TIMELINE", "NVCUDA_SAVE_TEMPS"]


@pytest.mark.parametrize("variable", FOLDERS)
@pytest.mark.parametrize(
    "spelling", ["{unix}/mes données/new", "Z:{windows}\\MES DONNÉES\\new\\", ' "mes données/new"\r']
)
def test_a_folder_is_made_however_it_is_spelt(probe, images, tmp_path, variable, spelling):
    (tmp_path / "mes données").mkdir()
    setting = spelling.format(unix=tmp_path, windows=str(tmp_path).replace("/", "\\"))
    assert probe("load", "data", images / "good.cubin", cwd=tmp_path, **{variable: setting}).log == []
    assert len(list(tmp_path.glob("mes données/new/probe-*"))) == 1


@pytest.mark.parametrize("variable", FOLDERS)
def test_a_bad_folder_gets_one_message(probe, images, variable):
    run = probe("load", "data", images / "good.cubin", **{variable: images / "good.ptx/folder"})
    [line] = run.log
    assert run.shown["loaded"] == "0"
    assert f"{variable} is off" in line and "good.ptx/folder" in line


@pytest.mark.parametrize("variable", ["NVCUDA_STATS", "NVCUDA_SAVE_TEMPS"])
def test_a_full_disk_gets_one_message_and_no_half_file(probe, images, small_disk, variable):
    run = probe("load", "data", images / "good.fatbin", **{variable: small_disk})
    [line] = run.log
    assert run.shown["loaded"] == "0"
    assert "the disk is full" in line
    assert list(small_disk.iterdir()) == []


def test_a_full_disk_leaves_a_whole_timeline(probe, small_disk):
    [line] = probe("threads", 100, NVCUDA_TIMELINE=small_disk).log
    assert "the disk is full" in line
    # The first thread has the only page, and the next one to call finds the disk full.
    assert {event["name"] for event in json.loads(next(small_disk.iterdir()).read_text())} == {
        "cuDriverGetVersion"
    }


def test_a_bad_switch_gets_one_message(probe):
    [line] = probe("calls", NVCUDA_CHECK="please").log
    assert 'NVCUDA_CHECK is "please"' in line


@pytest.mark.parametrize("variable", FOLDERS)
def test_a_tilde_is_the_home_folder(probe, images, tmp_path, variable):
    home = tmp_path / "home"
    home.mkdir()
    assert (
        probe("load", "data", images / "good.cubin", cwd=tmp_path, HOME=home, **{variable: "~/new"}).log == []
    )
    assert len(list(home.glob("new/probe-*"))) == 1 and list(tmp_path.iterdir()) == [home]


@pytest.mark.parametrize(
    ("setting", "locale", "advice"),
    [("données", "C", "LC_ALL=C.UTF-8"), ("~someone/new", "C.UTF-8", "whole path")],
)
def test_a_folder_that_would_be_misread_gets_a_message(probe, tmp_path, setting, locale, advice):
    [line] = probe("calls", cwd=tmp_path, NVCUDA_STATS=setting, LC_ALL=locale).log
    assert "NVCUDA_STATS is off" in line and advice in line
    assert list(tmp_path.iterdir()) == []


@pytest.mark.mock_driver
@pytest.mark.parametrize("setting", ["~/données.log", "{home}/données.log"])
@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_the_drivers_own_paths_may_have_a_tilde_or_accents(probe, tmp_path, setting, locale):
    probe("calls", HOME=tmp_path, CUDA_LOG_FILE=setting.format(home=tmp_path), LC_ALL=locale)
    assert [path.name for path in tmp_path.iterdir()] == ["données.log"]


def test_a_windows_path_that_the_locale_cannot_spell_is_named(probe, tmp_path):
    run = probe("start", CUDA_LOG_FILE=f"Z:{tmp_path}/données.log", LC_ALL="C")
    assert run.log and all("ignoring CUDA_LOG_FILE" in line and "LC_ALL=C.UTF-8" in line for line in run.log)
    assert list(tmp_path.iterdir()) == []
