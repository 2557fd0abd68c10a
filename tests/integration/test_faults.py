"""Faults in the driver, and a Wine that is short of something."""

import itertools
import re
from functools import partial

import pytest

UNKNOWN = "999"
FATAL = {
    "BREAK": 0x80000003,
    "ABORT": 0xC0000420,
    "DIVIDE_BY_ZERO": 0xC0000094,
}
PLACES = ["plain", "own_callback", "stream_callback"]


@pytest.fixture
def faults(probe):
    return partial(probe, program="faults")


def assert_given_up(run, *words):
    assert run.shown == {"result": UNKNOWN, "later": UNKNOWN}
    assert all(word in run.log[0] for word in (*words, "all later calls fail")), run.log


def test_a_wild_pointer_is_an_error_that_names_the_call(faults):
    run = faults("wild_pointer", WINEDEBUG="-all")
    assert_given_up(run, "faulted in cuDriverGetVersion", "0xc0000005", "address 0x10")
    assert len(run.log) == 1


@pytest.mark.mock_driver
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("kind", "code"), [("WRITE_TO", "0xc0000005"), ("RUN_BAD_INSTRUCTION", "0xc000001d")]
)
def test_after_a_fault_later_calls_fail_at_once(faults, place, kind, code):
    assert_given_up(faults("misbehave", place, kind, 16), "faulted in cuCtxSetLimit", code)


@pytest.mark.mock_driver
def test_a_call_that_waits_behind_a_fault_fails_too(faults):
    assert faults("behind_a_fault").shown == {"later": UNKNOWN}


@pytest.mark.mock_driver
@pytest.mark.parametrize(
    ("place", "kind"),
    [
        *itertools.product(["plain", "driver_thread"], FATAL),
        ("own_callback", "BREAK"),
        ("stream_callback", "ABORT"),
    ],
)
def test_a_fatal_signal_gets_a_line_and_an_exit_code(faults, place, kind):
    run = faults("parent", place, kind)
    assert run.shown == {"exit code": hex(FATAL[kind])}
    [line] = run.log
    assert ("Linux thread" if place == "driver_thread" else "faulted in cuCtxSetLimit") in line


@pytest.mark.mock_driver
def test_ctrl_c_in_a_call_or_on_the_drivers_thread_reaches_the_program(faults):
    assert faults("ctrl_c").log == []


@pytest.mark.mock_driver
def test_an_unmasked_floating_point_exception_is_not_taken_for_success(faults):
    run = faults("parent", "plain", "DIVIDE_REAL_BY_ZERO")
    if "result" in run.shown:  # Wine 11 masks it for unix code
        assert run.shown == {"result": "0", "later": "0", "exit code": "0"}
    else:
        assert run.shown == {"exit code": "0xc00002b5"} and "faulted in cuCtxSetLimit" in run.log[0]


@pytest.mark.mock_driver
@pytest.mark.parametrize("place", ["plain", "driver_thread"])
def test_a_shell_sees_a_failure_too(faults, place):
    assert faults("misbehave", place, "ABORT", 0, status=FATAL["ABORT"] & 0xFF).shown == {}


@pytest.mark.mock_driver
@pytest.mark.parametrize("place", ["small_stack", "own_callback"])
def test_the_driver_has_its_stack_on_any_thread(faults, place):
    assert faults("misbehave", place, "USE_STACK", 7 << 20).shown == {"result": "0", "later": "0"}


@pytest.mark.mock_driver
@pytest.mark.parametrize(("kind", "size"), [("USE_STACK", 100 << 20), ("LEAP_DOWN_STACK", (8 << 20) + 4096)])
def test_more_stack_than_there_is_gives_an_error(faults, kind, size):
    assert_given_up(faults("misbehave", "small_stack", kind, size), "cuCtxSetLimit", "ran out of stack")


@pytest.mark.mock_driver
def test_callbacks_run_when_a_callback_thread_cannot_start(faults):
    # Wine fails a thread at another point for each number of free descriptors.
    logs = [faults("few_descriptors", spare, launcher=["prlimit", "--nofile=200"]).log for spare in range(6)]
    assert all(len(log) <= 1 for log in logs), logs
    assert "cannot start a thread for callbacks" in logs[0][0] and logs[3]


def test_wine_still_emulates_system_calls(faults, installed):
    if tuple(map(int, re.findall(r"\d+", installed.name)[:2])) < (11, 5):
        pytest.skip("it needs Wine 11.5, the first to emulate system calls")
    assert faults("system_call").shown == {"status": "0", "still open": "0"}
