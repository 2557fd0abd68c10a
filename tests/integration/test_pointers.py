"""NVCUDA_CHECK."""

import re


def test_each_kind_of_stale_pointer_is_named(probe):
    run = probe("stale_pointers", NVCUDA_CHECK="On")
    freer = run.shown["freeing thread"]
    for expected in (
        rf"cuMemcpyHtoD_v2 .* was freed: the device block of 4194304 .* s ago, on thread {freer}",
        r"cuMemcpyDtoH_v2 .* from a destroyed context: the device block of 6291456",
        r"cuMemsetD32_v2 .* runs 8 bytes past the end of the device block of 2097152",
        r"cuMemsetD8_v2 .* is a host address",
        r"cuMemsetD16_v2 .* cut to 32 bits from an address in the device block of 2097152",
        r"cuMemcpyDtoD_v2 failed: dstDevice \w+ is valid",
        r"cuMemcpyDtoD_v2 failed: srcDevice 0x123456789000 was never allocated in this process",
        r"cuMemFree_v2 .* is not the start of the device block",
        r"cuMemcpy2D_v2 failed: srcDevice .* runs 4 bytes past the end",
    ):
        assert re.search(expected, run.stderr), run


def test_the_check_changes_no_result_and_is_off_by_default(probe):
    plain, checked = probe("stale_pointers"), probe("stale_pointers", NVCUDA_CHECK=1)
    assert plain.log == []
    assert {**plain.shown, "freeing thread": ""} == {**checked.shown, "freeing thread": ""}


def test_a_double_free_through_the_runtime_is_named(probe, cudart):
    run = probe("runtime", cudart, NVCUDA_CHECK=1)
    [line] = run.log
    assert run.shown["second cudaFree"] == "1" and "was freed" in line
