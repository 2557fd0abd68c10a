"""Ends a process in each awkward situation, and checks that it neither hangs nor crashes."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from functools import partial

from harness.report import Outcome
from harness.runner import Case, Hosts

JOBS = 2
STATUS = 42
ENDINGS = ("return", "ExitProcess", "TerminateProcess")
# Situation, ending, and what the plug-in must print. Beside killed threads it may lose its data.
CASES = [
    *((situation, ending, "") for situation in ("queued", "running", "busy") for ending in ENDINGS),
    *((situation, "return", "") for situation in ("exit_in_callback", "reloaded", "no_callback")),
    ("plugin", "return", "detached with its data"),
    ("plugin_unloaded", "return", "detached with its data"),
    ("plugin_and_running", "ExitProcess", "detached with"),
    ("plugin_and_busy", "ExitProcess", "detached with"),
    ("slow_detach", "return", "last call gave 0."),
    ("late_calls", "return", "last call gave 0."),
    ("late_call_and_busy", "ExitProcess", "last call gave"),
    ("late_wait_for_kernel", "return", "last call gave 4."),
]
ON_THE_MOCK_DRIVER = [
    ("slow_detach_and_killed", "return", "last call gave 0."),
    ("slow_join_and_killed", "return", "last call gave 0."),
    ("plugin_prints", "return", "kernel 5"),
    ("lose_lock", "return", ""),
    ("stalled_exit", "return", ""),
    ("lock_lost_and_destructor", "return", "last call gave 4."),
    ("late_call_and_killed", "return", "last call gave 0."),
    ("late_call_and_lock_lost", "return", "last call gave 4."),
    ("burst", "return", ""),
]


def check(hosts: Hosts, repeat: int, case: tuple[str, str, str], program: str = "lifecycle") -> Outcome:
    if case in ON_THE_MOCK_DRIVER and not hosts.on_mock_driver:
        return Outcome(skips=["only the mock driver does that on demand"])
    situation, ending, output = case
    runs = (hosts.wine.run(hosts.build / "testbin" / program, situation, ending) for _ in range(repeat))
    wrong = [str(run) for run in runs if run.status != STATUS or output not in run.stdout]
    if wrong:
        return Outcome([f"{len(wrong)} of {repeat} ended wrongly"], log="\n".join(wrong[:3]))
    return Outcome(remark=f"{repeat} of {repeat}")


def list_cases(args: argparse.Namespace, hosts: Hosts) -> Iterator[Case]:
    for case in CASES + ON_THE_MOCK_DRIVER:
        yield Case(case[0], partial(check, hosts, args.repeat or 1, case), f"then {case[1]}")
