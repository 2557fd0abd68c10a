import json
import os
import subprocess
import sys

import pytest
from setup_support import Result


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "Wärp's $(folder)"
    path.mkdir()
    return path


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "the câche"


@pytest.fixture
def start(build, driver_env, tmp_path, cache):
    """Starts nvcuda-setup in an empty home. Keywords are environment variables, and None removes one."""

    def run(*args, launcher=(), **settings):
        env = {"PATH": os.defpath, "HOME": tmp_path, "CUDA_CACHE_PATH": cache, **driver_env, **settings}
        return subprocess.Popen(
            [*launcher, sys.executable, build / "stage/nvcuda-setup", *map(str, args)],
            env={name: str(value) for name, value in env.items() if value is not None},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    return run


@pytest.fixture
def command(start):
    def run(*args, **settings):
        process = start(*args, **settings)
        out, err = process.communicate()
        return Result(process.returncode, out, err)

    return run


@pytest.fixture
def inspect(command):
    def run(*args, **settings):
        result = command("inspect", "--json", *args, **settings)
        assert (result.status, result.err) == (0, "")
        return json.loads(result.out)

    return run
