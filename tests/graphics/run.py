"""Runs the graphics tests on the X display in DISPLAY."""

from __future__ import annotations

import argparse
import shutil
import statistics
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from harness.command import main
from harness.hosts import DEFAULT_CHANNELS, Run
from harness.judge import judge
from harness.report import Outcome
from harness.runner import Case, Hosts
from programs.apps.libraries import library_path

RUNTIMES = ["cudart-11.8", "cudart-12.9", "cudart-13.0", "cudart-13.5"]
DXVK_DLLS = ["d3d10core", "d3d11", "dxgi"]
SETTINGS = {
    "sharing_ends": {"NVCUDA_PINNED_LIMIT": "8M"},
    # With warn+heap Wine overwrites what is freed, so that a later use fails each time.
    "sharing_back_buffer": {"WINEDEBUG": f"{DEFAULT_CHANNELS},warn+heap"},
}
MOST_TIMES_THE_COPIES = 1.5


def run(hosts: Hosts, dxvk: Path | None, subtest: str, env: Mapping[str, str]) -> Run:
    program, env = hosts.build / "testbin/graphics", {"TEST_DRIVER_DEVICES": "2", **env}
    if dxvk:
        # Beside the program, where games have it.
        folder = hosts.wine.path / "dxvk"
        if not folder.exists():
            folder.mkdir()
            for name in ("graphics.exe", "at_detach.dll"):
                shutil.copy(program.with_name(name), folder)
            for name in DXVK_DLLS:
                [file] = [*dxvk.glob(f"{name}.dll"), *dxvk.glob(f"{name}.dll.so")]
                (folder / f"{name}.dll").symlink_to(file)
        program = folder / program.name
        overrides = f"{hosts.wine.env['WINEDLLOVERRIDES']};{','.join(DXVK_DLLS)}=n"
        env |= {"NVCUDA_TEST_DXVK": "1", "DXVK_LOG_LEVEL": "warn", "WINEDLLOVERRIDES": overrides}
    return hosts.wine.run(program, subtest, env={**env, **SETTINGS.get(subtest, {})})


def check(hosts: Hosts, args: argparse.Namespace, subtest: str, runtime: str | None = None) -> Outcome:
    env = {}
    if runtime and (dll := library_path(args.deps, runtime, windows=True)).exists():
        env["NVCUDA_TEST_CUDART"] = str(dll)
    elif runtime and subtest.startswith("sharing"):
        return Outcome(skips=[f"{runtime} was not fetched"])
    ran = run(hosts, args.dxvk, subtest, env)
    if subtest == "sharing_exit" and "the clean-up got 4, 0 and 4" not in ran.stdout:
        return Outcome(["the clean-up at exit went wrong"], log=str(ran))
    growth = ran.observations.get("growth")
    return judge(hosts.wine.name, ran) + Outcome(remark=f"; {growth}" if growth else "")


def time_a_frame(hosts: Hosts, args: argparse.Namespace) -> Outcome:
    ran = run(hosts, args.dxvk, "sharing_speed", {})
    if not ran.observations:
        return judge(hosts.wine.name, ran)
    bare, discarding, both = (
        statistics.median(float(text) for key, text in ran.observations.items() if key.startswith(way))
        for way in ("bare", "write-discard", "both-ways")
    )
    text = f"; write-discard {discarding:.2f} ms, {discarding / bare:.2f} of the bare copies' {bare:.2f} ms"
    missed = [f"the target is missed{text}"] if discarding > MOST_TIMES_THE_COPIES * bare else []
    return judge(hosts.wine.name, ran) + Outcome(missed, remark=f"{text}; both ways {both:.2f} ms")


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    if args.bench:
        yield Case("4k-frame", partial(time_a_frame, hosts, args))
        return
    for subtest in () if args.dxvk else ("adapter", "opengl", "vulkan", "direct3d"):
        yield Case(subtest, partial(check, hosts, args, subtest, RUNTIMES[-1]))
    for subtest in ("sharing_data", "sharing_back_buffer", "sharing_rules", "sharing_ends", "sharing_exit"):
        yield Case(subtest, partial(check, hosts, args, subtest))
        for runtime in RUNTIMES:
            yield Case(f"{subtest}-{runtime}", partial(check, hosts, args, subtest, runtime))
    for subtest in ("sharing_formats", "sharing_leaks"):
        yield Case(subtest, partial(check, hosts, args, subtest))


if __name__ == "__main__":
    sys.exit(main(["--real-driver", *sys.argv[1:], "graphics"]))
