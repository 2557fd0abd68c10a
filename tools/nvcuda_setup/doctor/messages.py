"""The words by which the doctor knows the DLLs' log messages. A test finds each in the DLLs."""

from __future__ import annotations

from enum import Enum


class Message(Enum):
    DIFFERENT_BUILDS = "are from different builds"
    NO_UNIX_LIBRARY = "cannot load nvbridge.so"
    NO_DRIVER_LIBRARY = "the library of NVIDIA's Linux driver"
    DRIVER_FAULT = "the driver faulted"
    # The size in MiB follows.
    BUDGET = "pinned-memory budget of "
    BUDGET_TOO_SMALL = "too small to be meant"
    BUDGET_NOT_A_SIZE = "not a size like"
    BUDGET_NOT_SHARED = "budget of its own"
