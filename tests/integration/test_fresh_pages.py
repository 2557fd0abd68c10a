"""The pages that a large copy will fill are faulted in ahead of it, and no others."""

import platform
import re

import pytest

MIB = 1 << 20
LINUX = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))


@pytest.mark.skipif(LINUX < (5, 14), reason="this kernel cannot be asked to fault pages in")
@pytest.mark.parametrize(
    ("block", "prepared", "rows"),
    [(8, 8, []), (8, 8, [3840]), (12, 12, []), (64, 8, [])],
    ids=["whole", "rows", "a smaller rest", "a larger rest"],
)
def test_a_copy_of_8_mib_finds_its_pages(probe, block, prepared, rows):
    run = probe("prepared", block * MIB, prepared * MIB, *rows, program="fresh_pages")
    # A kernel that always uses huge pages rounds the end up.
    assert prepared * MIB <= int(run.shown["resident"]) <= (prepared + 2) * MIB


def test_other_memory_stays_untouched(probe):
    cases = ("small", "too long", "wrapping around", "read-only", "watched", "a column")
    assert probe("unprepared", program="fresh_pages").shown == dict.fromkeys(cases, "0")


def test_a_block_may_go_while_it_is_prepared(probe):
    assert probe("hurried", program="fresh_pages").log == []
