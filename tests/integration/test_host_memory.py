"""What copies and registrations do to the program's memory."""

from functools import partial

import pytest

MIB = 1 << 20


@pytest.fixture
def memory(probe):
    return partial(probe, program="host_memory")


def test_copies_use_only_the_pages_that_they_fill(memory):
    shown = memory("slices").shown
    assert shown["new mappings"] == "0" and shown["pages after copies"] == shown["pages after memset"] != "0"
