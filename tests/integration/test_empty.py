"""NULL, zero counts and empty arrays, sent to every export: we may need no more than the driver does."""

import pytest
from harness.debug_options import ALL, debug_settings


@pytest.mark.parametrize("answer", [0, 1, 218], ids=["success", "invalid value", "invalid PTX"])
def test_every_export_takes_nothing_with_and_without_the_debug_options(installed, build, answer):
    env = {"LD_LIBRARY_PATH": str(build / "testbin/empty"), "EMPTY_DRIVER_RESULT": str(answer)}
    plain = installed.run(build / "testbin/empty/empty", "empty", env=env)
    assert plain.status == 0, plain
    assert sum(set(results.split()) == {str(answer)} for results in plain.observations.values()) > 600
    with debug_settings(ALL) as settings:
        aided = installed.run(build / "testbin/empty/empty", "empty", env={**env, **settings})
    assert aided.status == 0, aided
    assert aided.observations == plain.observations
