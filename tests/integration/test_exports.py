"""The generated lists of exports. They are in the build folder, and not in a kit."""

import re
from pathlib import Path

import pytest
from harness.files import replaced
from harness.stage import skip_unless_built

TESTS = Path(__file__).parents[1]
pytestmark = pytest.mark.mock_driver


def generated(build, name):
    return (build / "obj/generated" / name).read_text()


def exports_of(build, dll):
    return generated(build, f"{dll}/exports.def").partition("EXPORTS")[2].split()


def test_the_exports_are_the_released_ones(build):
    assert exports_of(build, "nvcuda") == (TESTS / "integration/exports.txt").read_text().split()


def test_the_manual_lists_the_refusals_of_the_policy(build):
    assert (TESTS.parent / "docs/refusals.md").read_text() == generated(build, "nvcuda/refusals.md")


def test_nvmls_exports_are_those_of_nvidias_import_library(build, nvml_import_library):
    skip_unless_built(build, "nvml")
    imported = re.findall(rb"\0__imp_(nvml\w+)", nvml_import_library.read_bytes())
    exported = exports_of(build, "nvml")
    assert set(exported) == set(map(bytes.decode, imported)) and len(exported) > 400


def test_every_number_that_a_shim_asks_for_has_a_function(probe, shim, installed, build):
    served = set(re.findall(r"\[(\d+)\] = &functions", generated(build, "nvcudart_hybrid64/pe_library.c")))
    mock = (build / "testbin/hybrid/nvcudart_hybrid64.dll").read_bytes()
    with replaced(installed.system32 / "nvcudart_hybrid64.dll", mock):
        asked = set(re.findall(r"asked for (\d+)", probe("runtime", shim).stdout))
    assert len(asked) > 440 and asked - served == {"508"}  # __cudaGetProcAddress itself
