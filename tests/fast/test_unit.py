import subprocess

import pytest
from machine import ROOT, SANITIZED

UNIT = ROOT / SANITIZED / "bin/unit"


NAMES = subprocess.check_output([UNIT, "--list"], text=True).split()


# qemu finds no iconv modules for the other processor.
@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.native] * (name == "encodings")) for name in NAMES],
)
def test_in_c(machine, name):
    assert machine.run(UNIT, name).text == ""
