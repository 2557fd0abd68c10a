"""Runs the graphics tests on the X display in DISPLAY."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import statistics
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from harness.command import main
from harness.figures import ROUNDS, Figure, Target
from harness.hosts import DEFAULT_CHANNELS, Run
from harness.judge import judge
from harness.report import Outcome
from harness.runner import Case, Hosts
from programs.apps.libraries import library_path

RUNTIMES = ["cudart-11.8", "cudart-12.9", "cudart-13.0", "cudart-13.5"]
DXVK_DLLS = ["d3d10core", "d3d11", "dxgi"]
CHANNELS = f"{DEFAULT_CHANNELS},warn+nvcuda"
SETTINGS = {
    "sharing_ends": {"NVCUDA_PINNED_LIMIT": "8M"},
    # With warn+heap Wine overwrites what is freed, so that a later use fails each time.
    "sharing_back_buffer": {"WINEDEBUG": f"{CHANNELS},warn+heap"},
}
HOST_COPY = re.compile(r"will be copied through host memory, since (.*\S)")
# The causes that hold on any Wine.
NEVER_SHARED = ("Direct3D shares no buffers", "CUDA cannot map a shared texture's second plane")
# The mock driver and the mock Wines lay out only these subtests' textures as Direct3D does.
PLAIN_TEXTURES = ("sharing_frames", "sharing_order", "sharing_rules", "sharing_ends", "encoder")
MOST_TIMES_THE_COPIES = 1.5
MOST_MILLISECONDS = {"write-discard": 1.5, "both-ways": 2.5}


def run(hosts: Hosts, dxvk: Path | None, subtest: str, env: Mapping[str, str]) -> Run:
    program, env = (
        hosts.build / "testbin/graphics",
        {"TEST_DRIVER_DEVICES": "2", "WINEDEBUG": CHANNELS, **env},
    )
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


def shares_textures(hosts: Hosts, args: argparse.Namespace) -> bool:
    return bool(args.dxvk) and hosts.wine.major_version >= 11


def check(
    hosts: Hosts, args: argparse.Namespace, subtest: str, runtime: str | None = None, mock_wine: str = ""
) -> Outcome:
    env = {"NVCUDA_TEST_MOCK_WINE": mock_wine} if mock_wine else {}
    if runtime and (dll := library_path(args.deps, runtime, windows=True)).exists():
        env["NVCUDA_TEST_CUDART"] = str(dll)
    elif runtime and subtest.startswith("sharing"):
        return Outcome(skips=[f"{runtime} was not fetched"])
    if subtest == "encoder":
        if not (encoder := hosts.build / "testbin/driver/libnvidia-encode.so.1").exists():
            return Outcome(skips=["nvEncodeAPI64.dll was not built"])
        if not hosts.on_mock_driver:
            (folder := hosts.wine.path / "encoder").mkdir()
            shutil.copy(encoder, folder)
            env["LD_LIBRARY_PATH"] = f"{folder}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")
    ran = run(hosts, args.dxvk, subtest, env)
    if subtest == "sharing_exit" and "the clean-up got 4, 0 and 4" not in ran.stdout:
        return Outcome(["the clean-up at exit went wrong"], log=str(ran))
    outcome = judge(hosts.wine.name, ran)
    if (mock_wine or shares_textures(hosts, args)) and (
        subtest in PLAIN_TEXTURES or not hosts.on_mock_driver
    ):
        causes = Counter(cause for cause in HOST_COPY.findall(ran.stderr) if cause not in NEVER_SHARED)
        outcome.problems += [
            f"{count} textures left the GPU, since {cause}" for cause, count in causes.items()
        ]
    return outcome + Outcome(remark="".join(f"; {key}: {text}" for key, text in ran.observations.items()))


def time_a_frame(hosts: Hosts, args: argparse.Namespace) -> Outcome:
    times: dict[str, list[float]] = {way: [] for way in ("bare", *MOST_MILLISECONDS)}
    for _ in range(args.repeat or ROUNDS):
        ran = run(hosts, args.dxvk, "sharing_speed", {})
        outcome = judge(hosts.wine.name, ran)
        if outcome.problems or not ran.observations:
            return outcome
        for key, text in ran.observations.items():
            times[key.split()[0]].append(float(text))
    targets = MOST_MILLISECONDS
    if HOST_COPY.search(ran.stderr):
        targets = {"write-discard": MOST_TIMES_THE_COPIES * statistics.median(times["bare"])}
    for way, most in targets.items():
        title = f"4K frame, {way}, {'DXVK' if args.dxvk else 'wined3d'}"
        outcome.figures.append(Figure(title, "ms", times["bare"], times[way], Target(0, round(most, 1))))
    both_ways = statistics.median(times["both-ways"])
    return outcome + Outcome(remark=f"; {both_ways:.3g} ms with no map flag")


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    if args.bench:
        yield Case("4k-frame", partial(time_a_frame, hosts, args))
        return
    for subtest in () if args.dxvk else ("adapter", "opengl", "vulkan", "direct3d"):
        yield Case(subtest, partial(check, hosts, args, subtest, RUNTIMES[-1]))
    for subtest in (f"sharing_{name}" for name in ("data", "back_buffer", "rules", "order", "ends", "exit")):
        yield Case(subtest, partial(check, hosts, args, subtest))
        for runtime in RUNTIMES:
            yield Case(f"{subtest}-{runtime}", partial(check, hosts, args, subtest, runtime))
    for subtest in ("sharing_frames", "sharing_formats", "sharing_leaks", "encoder"):
        yield Case(subtest, partial(check, hosts, args, subtest))
    if shares_textures(hosts, args):
        yield Case("sharing_data-imported", partial(check, hosts, args, "sharing_import"))
    if args.dxvk and hosts.on_mock_driver:
        for wine in ("mock-wine-11", "mock-proton-10"):
            for subtest in ("sharing_data", "sharing_exit", *PLAIN_TEXTURES):
                yield Case(f"{subtest}-{wine}", partial(check, hosts, args, subtest, mock_wine=wine))


if __name__ == "__main__":
    sys.exit(main(["--real-driver", *sys.argv[1:], "graphics"]))
