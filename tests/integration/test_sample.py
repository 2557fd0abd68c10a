"""The bridge on its own, under the invented libraries of tests/integration/sample."""

import re
import shutil

import pytest


@pytest.fixture
def run_sample(installed, build, tmp_path):
    """The files beside a program win over those in the prefix."""
    shutil.copytree(build / "testbin/sample", tmp_path, dirs_exist_ok=True)

    def run(program, subtest, library_folder, **env):
        shutil.copy(build / f"testbin/{program}.exe", tmp_path / "program.exe")
        env["LD_LIBRARY_PATH"] = str(build / "testbin" / library_folder)
        done = installed.run(tmp_path / "program", subtest, env=env)
        assert done.status == 0, done
        done.checks = int(re.search(r"(\d+) tests executed", done.stdout)[1])
        return done

    return run


@pytest.mark.parametrize(("library", "checks"), [("plain", 8), ("numbered", 2), ("tabled", 2)])
def test_every_kind_of_argument_and_result_arrives_whole(run_sample, library, checks):
    assert run_sample(f"echo/{library}/echo", "echo", f"echo/{library}").checks == checks


@pytest.mark.parametrize("subtest", ["longs", "paths", "callbacks", "pinning", "numbers"])
@pytest.mark.parametrize("channels", ["-all", "-all,+nvcuda"])
def test_the_policy_alone_converts_arguments(run_sample, subtest, channels):
    assert run_sample("sample/sample", subtest, "sample", NVCUDA_PINNED_LIMIT="1M", WINEDEBUG=channels).checks


def test_every_kind_of_result_is_traced(run_sample):
    log = run_sample("echo/plain/echo", "echo", "echo/plain", WINEDEBUG="-all,+nvcuda").stderr
    for form in (
        r"plain_nothing \(arg0=-\d+, arg1=\d+\.25\)\n\w+:ret plain_nothing\n",
        r"ret plain_real = \d+\.25\n",
        r"ret plain_signed = -\d+\n",
        r"ret plain_large_struct = \{[0-9a-f]{24}\}\n",
    ):
        assert re.search(form, log), form
