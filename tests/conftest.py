"""Fixtures for tests that run the built product. NVCUDA_BUILD names the build folder, and WINE the Wine."""

import os
from pathlib import Path

import pytest
from harness.hosts import scratch_prefix
from harness.runner import select_test_driver


def pytest_addoption(parser):
    parser.addoption("--real-driver", action="store_true", help="use the GPU, not the test driver")


def pytest_configure(config):
    config.addinivalue_line("markers", "test_driver: needs something that only the test driver does")
    config.addinivalue_line("markers", "gpu: needs a real GPU")


def pytest_runtest_setup(item):
    real = item.config.getoption("--real-driver")
    if real and item.get_closest_marker("test_driver"):
        pytest.skip("only the test driver does that on demand")
    if not real and item.get_closest_marker("gpu"):
        pytest.skip("the test driver executes no device code")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if not session.exitstatus and "skipped" in reporter.stats and "passed" not in reporter.stats:
        reporter.write_line("\nNothing was tested, so this is not a pass.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("NVCUDA_BUILD", Path(__file__).parent.parent / "build")).resolve()


@pytest.fixture(scope="session")
def driver_env(request, build):
    return {} if request.config.getoption("--real-driver") else select_test_driver(build)


@pytest.fixture(scope="session")
def installed(build, driver_env):
    """A running prefix with nvcuda installed. A test that changes it must put it back."""
    with scratch_prefix(os.environ.get("WINE", "wine"), build / "stage", driver_env) as prefix:
        yield prefix
