"""warp_tests.py FILE MODULE PART PARTS: runs that share of Warp's own GPU tests, but for those in FILE.

It notes how each ends."""

import os
import sys
import unittest
from pathlib import Path

# NVRTC grows this heap in place, where Wine may have put something else. See docs/troubleshooting.md.
os.environ["NVRTC_PCH_HEAP_SIZE"] = str(1 << 30)

import warp


def each_test(suite):
    for item in suite:
        yield from each_test(item) if isinstance(item, unittest.TestSuite) else [item]


if __name__ == "__main__":
    assert warp.is_cuda_available()
    left_out = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    found = each_test(unittest.defaultTestLoader.loadTestsFromName(f"warp.tests.{sys.argv[2]}"))
    share = [test for test in found if not test.id().endswith("_cpu")][int(sys.argv[3]) :: int(sys.argv[4])]
    tests = {test.id(): test for test in share if test.id() not in left_out}
    result = unittest.TextTestRunner().run(unittest.TestSuite(tests.values()))
    endings = dict.fromkeys(tests, "passed")
    for ending, listed in (("skipped", result.skipped), ("failed", result.failures + result.errors)):
        # A subtest stands for its test, and a failed set-up for all.
        for test, _ in listed:
            name = getattr(test, "test_case", test).id()
            endings |= dict.fromkeys([name] if name in tests else tests, ending)
    with open(os.environ["NVCUDA_TEST_OBSERVATIONS"], "w") as notes:
        notes.writelines(f"{name} = {ending}\n" for name, ending in endings.items())
