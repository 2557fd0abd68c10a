"""`make install` under a strict umask."""

import os
import re
import subprocess

import pytest


@pytest.fixture(scope="module")
def destination(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    command = ["make", "-s", "-C", build, "-o", "all", "install", f"DESTDIR={folder}/root"]
    subprocess.run(command, umask=0o077, check=True, env={**os.environ, "MAKEFLAGS": ""})
    return folder / "root"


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
