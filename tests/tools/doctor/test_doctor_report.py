"""What `doctor --report` holds, and what it must not."""

import zipfile

import pytest
from doctor_support import mock_driver, run_doctor, run_setup
from nvcuda_setup.doctor.anonymous import anonymous


def test_the_report_is_useful_and_private(build, installed, tmp_path):
    home = tmp_path / "hôme of someone"
    driver = mock_driver(build, home / "driver")
    variables = {
        "HOME": home,
        "USER": "someone",
        "LD_LIBRARY_PATH": f"{driver}:{tmp_path}/someone_libs",
        "NVCUDA_PINNED_LIMIT": home / "oops",  # the DLL logs it, with escapes
        "CUDA_VISIBLE_DEVICES": "0\x1b[2J",
        "CUDA_PORTAL_TOKEN": "unrelated",
        "OTHER": "unrelated",
    }
    done = run_doctor(build, installed, "--report", "~/my report.zip", **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    with zipfile.ZipFile(home / "my report.zip") as archive:
        texts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert "~/driver/libcuda.so.550.54.14" in texts["doctor.txt"]
    assert "Verdict: CUDA works" in texts["doctor.txt"]
    assert 'NVCUDA_PINNED_LIMIT is "~/oops"' in texts["wine.log"]
    assert "CUDA_VISIBLE_DEVICES=0\\x1b[2J\n" in texts["environment.txt"]
    for private in ("someone", "hôme", "unrelated", "\x1b"):
        assert not [name for name, text in texts.items() if private in text], private


@pytest.mark.parametrize(
    ("name", "cause"),
    [("mine", "already exists"), ("dangling", "already exists"), ("no/report.zip", "there is no folder")],
)
def test_a_bad_destination_is_refused(build, tmp_path, name, cause):
    (tmp_path / "mine").write_text("kept")
    (tmp_path / "dangling").symlink_to("nowhere")
    done = run_setup(build, "doctor", "--prefix", tmp_path, "--report", name, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (1, True)
    assert (tmp_path / "mine").read_text() == "kept"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/home/zoë/.wine:/home/zoë", "~/.wine:~"),
        (r'L"Z:\\home\\zo\00eb\\a.dll"', r'L"Z:~\\a.dll"'),
        (r"C:\users\Login\Temp", r"C:\users\USER\Temp"),
        ("/scratch/home/zoë/x /tmp/runs-of-login", "/scratch/home/USER/x /tmp/runs-of-USER"),
        ("login failed in /usr/logins", "login failed in /usr/logins"),
    ],
)
def test_spellings_of_the_home_and_the_name(monkeypatch, text, expected):
    monkeypatch.setenv("HOME", "/home/zoë/")
    monkeypatch.setenv("USER", "login")
    assert anonymous(text) == expected
