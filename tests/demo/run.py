"""Runs the demo on Linux and in a scratch prefix, on the GPU if there is one."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from harness.hosts import Linux, scratch_prefix

NO_GPU = ("load_driver()", "LATE(cuInit)")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=Path.cwd())
    parser.add_argument("--wine", default="wine")
    args = parser.parse_args()

    program, env = args.build / "testbin/demo", {}
    if (native := Linux().run(program)).stdout.startswith(NO_GPU):
        print("There is no usable NVIDIA GPU here, so this runs on the test driver.")
        env = {"LD_LIBRARY_PATH": str(args.build / "testbin/driver")}
        native = Linux(env).run(program)
    else:
        print("This runs on the GPU.")
    with scratch_prefix(args.wine, args.build / "stage", env) as prefix:
        windows = prefix.run(program)
    for name, run in (("Linux", native), (prefix.name, windows)):
        print(f"{name:>10}  {str(run) if run.status else run.stdout.strip()}")
    return 1 if native.status or windows.status else 0


if __name__ == "__main__":
    sys.exit(main())
