"""numba_tests.py FILE PART PARTS: runs that share of numba-cuda's own tests, but for those in FILE.

It notes how each ends."""

import importlib
import os
import sys
from pathlib import Path

import pytest

TESTS = Path(pytest.__file__).parents[1] / "numba_cuda/numba/cuda/tests"
endings = {}


def name_of(test):
    return test.nodeid.replace(" = ", "=")


class Notes:
    @pytest.fixture(scope="class")
    @classmethod
    def initialize_from_pytest_config(cls, request):
        """Numba's tests need this fixture from a conftest.py that the wheel lacks."""
        request.cls._dump_failed_filechecks = False

    def pytest_collection_modifyitems(self, items):
        left_out = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
        items[:] = [item for item in items if name_of(item) not in left_out]

    def pytest_runtest_logreport(self, report):
        if endings.get(name_of(report)) != "failed" and (report.when == "call" or not report.passed):
            endings[name_of(report)] = report.outcome

    def pytest_collectreport(self, report):
        if not report.passed:
            endings[name_of(report)] = report.outcome


# A test's child processes look for it by the name that pytest gave it. A pool would restart them for ever.
if __name__ == "__mp_main__":
    sys.modules["cuda.tests"] = importlib.import_module("numba.cuda.tests")

if __name__ == "__main__":
    files = sorted(path.relative_to(TESTS).as_posix() for path in TESTS.rglob("test_*.py"))
    files = [name for name in files if not name.startswith(("benchmarks", "cudasim"))]
    files = files[int(sys.argv[2]) :: int(sys.argv[3])]
    chosen = [f"numba.cuda.tests.{name.removesuffix('.py').replace('/', '.')}" for name in files]
    # The subscribe tests take half of the GPU's memory or more, as managed memory.
    options = ["-q", "-p", "no:cacheprovider", "--tb=short", "-k", "not subscribe", f"--rootdir={TESTS}"]
    pytest.main(
        [*options, "--continue-on-collection-errors", "--import-mode=importlib", "--pyargs", *chosen],
        plugins=[Notes()],
    )
    with open(os.environ["NVCUDA_TEST_OBSERVATIONS"], "w", encoding="utf-8") as notes:
        notes.writelines(f"{name} = {ending}\n" for name, ending in endings.items())
