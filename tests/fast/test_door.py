import os
import subprocess

import pytest
from machine import script, torch_include, write

# Probes as a setup.py does, and then lives until its stdin closes.
SETUP = """\
import subprocess, sys
status = subprocess.call(["nvcc", "--version"])
sys.stdin.read()
sys.exit(status)
"""


@pytest.fixture
def builds(machine):
    machine.toolkit("11.8")
    machine.toolkit("12.6")
    machine.toolkit("13.0", on_path=True)
    write(machine.work / "setup.py", SETUP)
    write(machine.work / "notebook.py", SETUP)
    machine.shim("door")
    return {cuda: machine.venv(cuda, cuda=cuda) for cuda in ("11.8", "12.6")}


def shown(machine):
    number = int((machine.door / "include/cuda_runtime_api.h").read_text().split()[-1])
    assert (machine.door / f"lib64/libcudart.so.{number // 1000}").exists()
    return f"{number // 1000}.{number % 1000 // 10}"


def start_holder(machine, venv, name="setup.py"):
    holder = machine.start(venv / "bin/python", name, options={"stdin": subprocess.PIPE})
    assert "release" in holder.stdout.readline()
    return holder


def test_a_probe_from_python_moves_it_and_nothing_else_does(machine, builds):
    assert shown(machine) == "13.0"
    machine.run(script(machine.bin / "typed", "nvcc -V; nvcc a.cu; true"), NVCC_SHIM_CUDA="12.6")
    assert shown(machine) == "13.0"
    assert machine.run(builds["12.6"] / "bin/python", "setup.py").stderr == ""
    assert shown(machine) == "12.6"
    machine.shim("pin", "11.8")
    assert shown(machine) == "11.8"


def test_a_move_makes_the_header_new_again(machine, builds):
    header = machine.door / "include/cuda_runtime_api.h"
    os.utime(header, (1, 1))
    machine.shim("door", "--cuda", "12.6")
    machine.shim("door", "--cuda", "13.0")
    assert header.stat().st_mtime > 1 and not header.is_symlink()


def test_a_jit_compile_never_mixes_two_toolkits(machine, builds):
    args = [torch_include(builds["12.6"]), "-isystem", machine.door / "include", "-c", "a.cu"]
    message = machine.refusal(*args)
    assert "nvcc-shim enable" in message and "nvcc-shim run" in message and shown(machine) == "13.0"
    machine.shim("door", "--cuda", "12.6")
    machine.compile(*args)


def test_a_living_build_holds_it(machine, builds):
    holder = start_holder(machine, builds["12.6"])
    refused = machine.run(builds["11.8"] / "bin/python", "setup.py", status=1)
    assert f"process {holder.pid} " in refused.stderr and "nvcc-shim run" in refused.stderr
    machine.run(builds["12.6"] / "bin/python", "setup.py")
    assert "release 11.8" in machine.run(builds["11.8"] / "bin/python", "notebook.py").stdout
    assert "release 13.0" in machine.sh("nvcc --version; true").stdout
    machine.shim("run", "--", builds["11.8"] / "bin/python", "setup.py")
    assert shown(machine) == "12.6"
    holder.kill()
    holder.communicate()
    machine.run(builds["11.8"] / "bin/python", "setup.py")
    assert shown(machine) == "11.8"


def test_a_notebook_holds_nothing(machine, builds):
    notebook = start_holder(machine, builds["12.6"], "notebook.py")
    machine.run(builds["11.8"] / "bin/python", "setup.py")
    notebook.communicate()
    assert shown(machine) == "11.8"


def test_a_door_that_cannot_change_serves_only_its_own_toolkit(machine, builds):
    machine.shim("door", "--cuda", "12.6")
    (machine.door / "door.lock").unlink()
    (machine.door / "door.lock").mkdir()  # stops root too
    machine.run(builds["12.6"] / "bin/python", "setup.py")
    refused = machine.run(builds["11.8"] / "bin/python", "setup.py", status=1)
    assert "cannot be changed" in refused.stderr and "nvcc-shim run" in refused.stderr


def test_disabled_it_shows_the_nvcc_that_will_run(machine, builds):
    machine.shim("door", "--cuda", "12.6")
    result = machine.run(builds["12.6"] / "bin/python", "setup.py", NVCC_SHIM_DISABLE=1)
    assert "release 13.0" in result.stdout and shown(machine) == "13.0"
