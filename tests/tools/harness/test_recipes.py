"""What the recipes of real programs read from their output."""

from programs.real.recipes import decoding_seconds


def progress(frames, elapsed):
    return f"frame={frames:5} fps=175 q=-0.0 size=N/A time=00:00:01.04 speed=7x elapsed={elapsed}    \r"


def test_the_wait_for_the_decoders_end_is_not_timed():
    reports = [(0, "0:00:00.02"), (150, "0:00:20.00"), (500, "0:01:02.50"), (599, "0:01:15.00")]
    log = "".join(progress(*report) for report in [*reports, (600, "0:01:15.25")])
    assert decoding_seconds(log) == 75
    assert decoding_seconds(progress(0, "0:00:00.02")) is None
