"""Runs the graphics tests on the X display in DISPLAY."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from harness.hosts import scratch_prefix
from harness.tally import Tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=Path.cwd())
    parser.add_argument("--wine", action="append", help="may be given several times (default: wine)")
    parser.add_argument("--test-driver", action="store_true")
    args = parser.parse_args()

    tally = Tally()
    env = {"LD_LIBRARY_PATH": str(args.build / "testbin/driver"), "TEST_DRIVER_DEVICES": "2"}
    for wine in args.wine or ["wine"]:
        with scratch_prefix(wine, args.build / "stage", env if args.test_driver else {}) as prefix:
            for subtest in ("adapter", "opengl", "vulkan", "direct3d"):
                run = prefix.run(args.build / "testbin/graphics", subtest)
                tally.record_run(f"{subtest} on {prefix.name}", run, [])
    return tally.finish()


if __name__ == "__main__":
    sys.exit(main())
