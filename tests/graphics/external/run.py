"""Runs the tests of external memory and semaphores: on mocks of each Wine, and on the Wine that is given."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.hosts import Run, scratch_prefix
from harness.judge import judge
from harness.report import Outcome
from harness.runner import Case, Hosts
from programs.apps.libraries import library_path

JOBS = 2
RUNTIMES = ["cudart-11.8", "cudart-12.9", "cudart-13.0", "cudart-13.5"]
NATIVE_DLLS = ["d3d11", "dxgi", "d3d12", "d3d12core"]
SUBTESTS = ["leaks", "identity", "data", "frames", "graphs", "captures", "unordered", "rules"]
# What the line of each refusal must offer in its place.
REFUSALS = {
    "mock-wine-10": "Wine 11 can, and Proton 9 or later",
    "mock-proton-10": "Wine 11",
    "mock-proton-11": "emulates Direct3D fences.*plain Wine 11",
}


def find_dlls(dxvk: Path | None) -> dict[str, Path]:
    """Debian's files end in .so."""
    files = (dxvk / f"{name}.dll{end}" for name in NATIVE_DLLS for end in ("", ".so") if dxvk)
    return {file.name.partition(".")[0]: file for file in files if file.exists()}


def check(hosts: Hosts, args: argparse.Namespace, api: str, subtest: str, runtime: str = "") -> Outcome:
    env = {"DXVK_LOG_LEVEL": "warn", "VKD3D_SHADER_CACHE_PATH": "0", "VKD3D_DEBUG": "err"}
    dlls = find_dlls(args.dxvk)
    if hosts.wine.major_version < 10 and (api in ("mock-wine-11", "mock-proton-11") or subtest == "leaks"):
        return Outcome(
            skips=["before Wine 10, listing handles while a process starts crashes the wineserver"]
        )
    if not api.startswith("mock") and not os.environ.get("DISPLAY"):
        return Outcome(skips=["there is no X display"])
    if api.startswith("direct3d") and api.replace("direct3d", "d3d") not in dlls:
        return Outcome(skips=[f"--dxvk names no folder with {api.replace('direct3d', 'd3d')}.dll"])
    if runtime:
        if not (dll := library_path(args.deps, runtime, windows=True)).exists():
            return Outcome(skips=[f"{runtime} was not fetched"])
        env["NVCUDA_TEST_CUDART"] = str(dll)
    env["WINEDLLOVERRIDES"] = f"{hosts.wine.env['WINEDLLOVERRIDES']};{','.join(NATIVE_DLLS)}=n"
    ran = hosts.wine.run(hosts.wine.path / "external/external", subtest, api, env=env)
    outcome = judge(hosts.wine.name, ran)
    if "refused" in ran.observations:
        lines = re.findall(r":nvcuda:.*", ran.stderr)
        wanted = rf"cuImportExternal\w+ is not supported\. CU_EXTERNAL_\w+: .*{REFUSALS[api]}"
        if len(lines) != int(ran.observations["refused"]) or not all(re.search(wanted, x) for x in lines):
            outcome.problems.append("each refusal needs one line that says what would work")
    return outcome + Outcome(remark="".join(f"; {key}: {text}" for key, text in ran.observations.items()))


def run_doctor(hosts: Hosts, dlls: dict[str, Path], **env: str) -> Run:
    stage = hosts.build / "stage"
    env["WINEDLLOVERRIDES"] = f"{hosts.wine.env['WINEDLLOVERRIDES']};{','.join(dlls)}=n"
    with scratch_prefix(str(hosts.wine.wine), stage, hosts.linux.env) as prefix:
        for name, file in dlls.items():
            (prefix.system32 / f"{name}.dll").unlink(missing_ok=True)
            shutil.copy(file, prefix.system32 / f"{name}.dll")
        options = ["--prefix", str(prefix.path), "--wine", str(prefix.wine)]
        return hosts.linux.run(stage / "nvcuda-setup", "doctor", *options, env=env, launcher=[sys.executable])


def check_doctor(hosts: Hosts, args: argparse.Namespace, with_vulkan: bool) -> Outcome:
    """The doctor must list the kinds that the other cases show to work, and none without a Vulkan driver."""
    if hosts.wine.major_version < 11 or not os.environ.get("DISPLAY"):
        return Outcome(skips=["the doctor's check of sharing needs Wine 11 and an X display"])
    dlls = find_dlls(args.dxvk)
    expected = {"Vulkan memory", "Vulkan semaphores"}
    expected |= {"Direct3D 11 textures", "Direct3D 11 fences"} if "d3d11" in dlls else set()
    expected |= {"Direct3D 12 textures", "Direct3D 12 fences"} if "d3d12" in dlls else set()
    if hosts.on_mock_driver:  # it goes with lavapipe, which has another UUID and shares no semaphores
        expected = {kind for kind in expected if kind.endswith("textures")}
    if with_vulkan:
        ran = run_doctor(hosts, dlls)
    else:
        ran, expected = run_doctor(hosts, dlls, VK_DRIVER_FILES=os.devnull), set()
    verdicts = dict(re.findall(r"^Sharing +(.*?): (yes|no)", ran.stdout, re.MULTILINE))
    works = {kind for kind, verdict in verdicts.items() if verdict == "yes"}
    # Keyed mutexes depend on DXVK's version.
    problems = [f"it is wrong about {kind}" for kind in works ^ expected if "mutexes" not in kind]
    if with_vulkan == ("Vulkan: no; it cannot start" in ran.stdout):
        problems.append("it is wrong about whether Vulkan starts")
    if not any(kind.startswith("Direct3D") for kind in verdicts):
        problems.append("it gives no verdict on Direct3D")
    return Outcome(problems, log=str(ran), remark=", ".join(sorted(works)) or "nothing is shared")


def list_runs(on_mock_driver: bool) -> Iterator[tuple[str, str, str]]:
    mocks = ["mock-wine-11", "mock-proton-10"] if on_mock_driver else []
    for api in [*mocks, "vulkan", "direct3d11", "direct3d12"]:
        keyed = ["keyed_mutex"] if api in ("mock-wine-11", "direct3d11") else []
        yield from ((api, subtest, "") for subtest in SUBTESTS + keyed)
        if api in ("mock-wine-11", "vulkan", "direct3d11"):
            yield from ((api, subtest, x) for subtest in ["data", "graphs", *keyed] for x in RUNTIMES)
    if on_mock_driver:
        yield "mock-proton-11", "data", ""
        yield from ((api, "refusals", runtime) for api in REFUSALS for runtime in ("", *RUNTIMES[1:3]))


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    # The DLLs go beside the program, where games have them.
    folder = hosts.wine.path / "external"
    folder.mkdir()
    shutil.copy(hosts.build / "testbin/external.exe", folder)
    for name, file in find_dlls(args.dxvk).items():
        (folder / f"{name}.dll").symlink_to(file)
    for api, subtest, runtime in list_runs(hosts.on_mock_driver):
        name = f"{api}/{subtest}-{runtime}" if runtime else f"{api}/{subtest}"
        yield Case(name, partial(check, hosts, args, api, subtest, runtime))
    yield Case("doctor", partial(check_doctor, hosts, args, with_vulkan=True))
    yield Case("doctor-without-vulkan", partial(check_doctor, hosts, args, with_vulkan=False))
