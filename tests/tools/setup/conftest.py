import pytest
from nvcuda_setup import cli
from nvcuda_setup.commands import install
from nvcuda_setup.install.stage import Stage
from setup_support import Result, make_prefix, make_stage


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home, so that no test can reach a real prefix."""
    path = tmp_path / "hôme of $(me)"
    path.mkdir()
    monkeypatch.setenv("HOME", str(path))
    for name in ("WINE", "WINEPREFIX", "WINEDLLOVERRIDES", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    return path


@pytest.fixture
def stage(tmp_path):
    return make_stage(tmp_path / "stage")


@pytest.fixture
def prefix(home):
    return make_prefix(home / "my préfix; 'one'")


@pytest.fixture
def setup(home, stage, monkeypatch, capsys):
    """Runs the command line in this process."""
    monkeypatch.setattr(install, "find_stage", lambda: Stage(stage))

    def run(*args):
        return Result(cli.main([str(arg) for arg in args]), *capsys.readouterr())

    return run
