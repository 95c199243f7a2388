import subprocess

import pytest
from machine import ROOT, SANITIZED

UNIT = ROOT / SANITIZED / "bin/unit"


@pytest.mark.parametrize("name", subprocess.check_output([UNIT, "--list"], text=True).split())
def test_in_c(machine, name):
    assert machine.run(UNIT, name).text == ""
