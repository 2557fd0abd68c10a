"""`make install` under a strict umask, and `make uninstall`."""

import os
import re
import subprocess

import pytest


def make(build, *words):
    command = ["make", "-s", "-C", build, "-o", "all", *words]
    subprocess.run(command, umask=0o077, check=True, env={**os.environ, "MAKEFLAGS": ""})


@pytest.fixture(scope="module")
def destination(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    make(build, "install", f"DESTDIR={folder}/root")
    return folder / "root"


def test_uninstall_removes_what_install_wrote_and_nothing_else(build, tmp_path):
    root = tmp_path / "a root"
    others = [
        root / name
        for name in ("doc/other/README.md", "doc/docs/mine.md", "lib/wine-nvcuda/mine", "bin/other")
    ]
    for path in others:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    before = set(root.rglob("*"))
    for target in ("install", "install", "uninstall"):
        make(build, target, f"DESTDIR={root}", "docdir=/doc", "libdir=/lib", "bindir=/bin")
        assert (root / "doc/README.md").exists() == (target == "install")
    assert set(root.rglob("*")) == before


def test_everybody_may_use_what_make_installs(destination):
    for path in [destination, *destination.rglob("*")]:
        wanted = 0o055 if path.stat().st_mode & 0o100 else 0o044
        assert path.stat().st_mode & 0o077 == wanted, path


def test_the_installed_manual_has_no_broken_link(destination):
    links = [
        (page, link)
        for page in destination.rglob("*.md")
        for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text())
    ]
    assert len(links) > 20 and [link for page, link in links if not (page.parent / link).exists()] == []
