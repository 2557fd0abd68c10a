"""Why a feature was not run. The page has only these words, since a test's own may name a user's files."""

from __future__ import annotations

import re

OUT_OF_TIME = "out of time"
NOT_CHOSEN = "its part was not chosen"
NO_GPU = "needs a GPU"
NO_DISPLAY = "no X display"
NO_GRAPHICS = "this Wine has no X driver"
NO_DXVK = "no DXVK"
NO_WOW64 = "not a WoW64 Wine"
NO_PYTEST = "no pytest"
NO_ENCODER = "no encoder"
OLD_WINE = "Wine too old"
OTHER = "see the log"
# For a test's skip, by what it says.
BY_PATTERN = {
    "(was not|has not been) fetched|fetches one": "inputs not fetched",
    "was not built": "not built",
    "has no encoder": NO_ENCODER,
    "needs Wine 11": OLD_WINE,
    "needs CUDA|driver is too old": "driver too old",
    "mock driver (has no GPU|executes no)": NO_GPU,
    "no X display": NO_DISPLAY,
    "d3d12.dll": "no vkd3d-proton",
    "--dxvk": NO_DXVK,
}
# With one of these, a test that passed has checked nothing but its start.
LEAVE_NOTHING = (OLD_WINE, NO_ENCODER)


def reason_for(skip: str) -> str | None:
    """None for a test that is not meant for a machine with a GPU."""
    if re.search("only the mock driver|has a Linux nvidia-smi", skip):
        return None
    return next((reason for pattern, reason in BY_PATTERN.items() if re.search(pattern, skip)), OTHER)
