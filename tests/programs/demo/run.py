"""Runs the demo on Linux and in a scratch prefix, on the GPU if there is one."""

from __future__ import annotations

import sys

from harness.hosts import Linux
from harness.options import chosen_wines, host_options
from harness.runner import select_mock_driver, start_hosts

NO_GPU = ("load_driver()", "LATE(cuInit)")


def main() -> int:
    args = host_options(__doc__, mock=False).parse_args()
    program, failed = args.build / "testbin/demo", False
    native = Linux(select_mock_driver(args.build) if args.mock else {}).run(program)
    if not args.mock and native.stdout.startswith(NO_GPU):
        print("There is no usable NVIDIA GPU here, so this runs on the mock driver.")
        args.mock = True
        native = Linux(select_mock_driver(args.build)).run(program)
    else:
        print(f"This runs on the {'mock driver' if args.mock else 'GPU'}.")
    for wine in chosen_wines(args):
        with start_hosts(args, wine) as hosts:
            for host, run in ((hosts.linux, native), (hosts.wine, hosts.wine.run(program))):
                print(f"{host.name:>10}  {str(run) if run.status else run.stdout.strip()}")
                failed |= bool(run.status)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
