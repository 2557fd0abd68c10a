"""Runs the demo on Linux and in a scratch prefix, on the GPU if there is one."""

from __future__ import annotations

import sys

from harness.hosts import Linux
from harness.runner import each_wine, host_options, select_test_driver

NO_GPU = ("load_driver()", "LATE(cuInit)")


def main() -> int:
    args = host_options(__doc__).parse_args()
    program, failed = args.build / "testbin/demo", False
    native = Linux(select_test_driver(args.build) if args.test_driver else {}).run(program)
    if not args.test_driver and native.stdout.startswith(NO_GPU):
        print("There is no usable NVIDIA GPU here, so this runs on the test driver.")
        args.test_driver = True
        native = Linux(select_test_driver(args.build)).run(program)
    else:
        print(f"This runs on the {'test driver' if args.test_driver else 'GPU'}.")
    for hosts in each_wine(args):
        for host, run in ((hosts.linux, native), (hosts.wine, hosts.wine.run(program))):
            print(f"{host.name:>10}  {str(run) if run.status else run.stdout.strip()}")
            failed |= bool(run.status)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
