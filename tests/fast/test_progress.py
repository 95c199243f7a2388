"""`run` shows how far an installer's compiles are, which the installer itself hides."""

import os
import pty
import re

import pytest
from machine import write

PIP = """\
import subprocess, sys
print("Building wheel ... ", end="", flush=True)
subprocess.run([sys.executable, "setup.py"], capture_output=True, check=True)
print("done")
"""
PLAN = "rule cuda_compile\n  command = nvcc -c $in -o $out\n" + "".join(
    f"build {name}.o: cuda_compile ../{name}.cu\n" for name in "abc"
)
# The second file takes until the test has seen enough.
COMPILES = """\
for word; do [ "$last" != -o ] || output=$word; last=$word; done
case $output in a.o) sleep ${FIRST_TAKES-0} ;; b.o) cat "$GATE" ;; esac; echo >$output"""


@pytest.fixture
def pip(machine):
    machine.toolkit("12.6")
    venv = machine.venv(cuda="12.6", activate=True)
    write(machine.work / "setup.py", "import os; os.system('ninja -j1 -C build')")
    write(machine.work / "PKG-INFO", "Metadata-Version: 2.1\nName: splats\n")
    write(machine.work / "build/build.ninja", PLAN)
    for name in "abc":
        write(machine.work / f"{name}.cu", "")
    machine.env |= {"FAKE_NVCC": COMPILES, "GATE": "/dev/null"}
    write(venv / "bin/pip", f"#!{venv}/bin/python\n{PIP}", executable=True)


def test_a_terminal_shows_the_package_the_files_the_time_and_the_memory(machine, pip):
    gate = machine.root / "gate"
    os.mkfifo(gate)
    terminal, theirs = pty.openpty()
    options = {"stdout": theirs, "stderr": theirs}
    build = machine.start(
        "nvcc-shim", "run", "pip", "install", ".", options=options, GATE=gate, FIRST_TAKES=3
    )
    shown = b""
    while not re.search(rb"splats: 1 of 3 files, about \d+ s left, [1-9]\d*M of memory", shown):
        shown += os.read(terminal, 4096)
        assert len(shown) < 5000, shown
    gate.write_text("")
    while b"the line took" not in shown:
        shown += os.read(terminal, 4096)
    assert build.wait() == 0
    # Each status stands on the row below, and the installer's own row is whole without them.
    own = re.sub(rb"\x1bD\x1bM\x1b7\x1b\[B\r\x1b\[K[^\x1b]*\x1b8", b"", shown)
    assert b"Building wheel ... done\r\nnvcc-shim: compiled 3 files" in own
    assert shown.rpartition(b"\x1b[K")[2].startswith(b"\x1b8")


def test_a_log_gets_no_control_characters_and_stdout_nothing_of_ours(machine, pip):
    result = machine.shim("run", "pip", "install", ".")
    assert result.stdout == "Building wheel ... done\n" and "\x1b" not in result.stderr
    assert re.search(r"compiled 3 files; the line took \d+ s\n$", result.stderr)
    assert "compiled" not in machine.shim("run", "pip", "install", ".").stderr


def test_quiet_shows_none_of_it(machine, pip):
    assert machine.shim("run", "pip", "install", ".", NVCC_SHIM_VERBOSE="quiet").stderr == ""
