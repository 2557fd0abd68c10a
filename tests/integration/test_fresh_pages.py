"""The pages that a large copy will fill are faulted in at once, and no others."""

import platform
import re

import pytest

MIB = 1 << 20
LINUX = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))


@pytest.mark.skipif(LINUX < (5, 14), reason="this kernel cannot be asked to fault pages in")
def test_only_what_a_large_copy_fills_is_prepared(probe):
    resident = {name: int(size) for name, size in probe("refused_copies", program="fresh_pages").shown.items()}
    # Each may end inside a huge page.
    assert 8 * MIB <= resident.pop("an eighth") <= 10 * MIB
    assert 64 * MIB <= resident.pop("huge") <= 66 * MIB
    untouched = ("small", "too long", "wrapping around", "read-only", "watched", "a column")
    assert resident == {"whole": 8 * MIB, "rows": 8 * MIB, **dict.fromkeys(untouched, 0)}
