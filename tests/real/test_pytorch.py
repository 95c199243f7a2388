"""Real PyTorch builds, on a machine whose own toolkit is CUDA 13."""

import os
import signal
from collections import Counter

from machine import SITE, write
from real_machine import dynamic_section, images

MISMATCH = "mismatches the version that was used to compile"
JIT = """\
import sys
from torch.utils.cpp_extension import load
print(*load("shim_probe", [sys.argv[1] + "/module.cpp", sys.argv[1] + "/kernel.cu"]).versions())
"""


def module_of(venv):
    (module,) = (venv / SITE).glob("shim_probe*.so")
    return module


def test_path_alone_cures_the_mismatch_the_old_target_and_the_half_macros(real, venv):
    project = real.project()
    assert MISMATCH in real.pip(venv, project, status=1, **real.without_shim()).text
    real.pip(
        venv,
        project,
        PROBE_DEMANDS_EXACT=1,
        PROBE_NVCC_FLAGS="-gencode arch=compute_35,code=sm_35 -gencode arch=compute_80,code=sm_80",
        PROBE_SOURCES="module.cpp kernel.cu needs_macros.cu needs_no_macros.cu needs_conversions.cu",
    )
    assert real.built_with(venv) == "12.6" and images(module_of(venv)) == {"sm_80"}
    journal = real.json("log")
    dropped = Counter(
        e["subject"].split("/")[-1]
        for e in journal
        for _ in range(e["text"].split(":")[0].count("-D__"))
    )
    assert dropped == {"needs_conversions.cu": 2, "needs_no_macros.cu": 4}


def test_with_no_matching_toolkit_pip_shows_what_to_run(real):
    said = real.pip(real.torch_venv(), real.project(), status=1).text
    for part in (
        "needs CUDA 12.6, but only 13.0",
        f"13.0 in {real.system}",
        "nvcc-shim fetch 12.6",
    ):
        assert part in said


def test_run_with_a_stale_variable_no_gpu_no_list_and_no_driver(real, venv):
    real.env |= {"CUDA_PATH": real.system, "TORCH_CUDA_ARCH_LIST": None, "CUDA_VISIBLE_DEVICES": ""}
    url = f"git+file://{real.project(git=True)}"
    assert MISMATCH in real.pip(venv, url, status=1).text
    real.pip(venv, url, before=["nvcc-shim", "run", "--"], PROBE_LIBRARIES="cuda")
    assert real.built_with(venv) == "12.6" and "stubs" not in dynamic_section(module_of(venv))
    assert images(module_of(venv)) == {"sm_70", "sm_80", "sm_90", "compute_90"}


def test_the_hook_reaches_a_build_that_never_calls_nvcc(real, venv):
    real.shim("enable", "--python", venv)
    real.pip(venv, real.project(), PROBE_SOURCES="module.cpp", CUDA_HOME=real.system)
    assert real.built_with(venv) == "12.6"


def test_the_hook_reaches_pips_isolated_build(real, venv):
    real.shim("enable", "--python", venv)
    real.run(
        venv / "bin/pip",
        "install",
        "--no-deps",
        real.isolated_project(),
        CUDA_HOME=real.system,
        seconds=600,
    )
    assert real.built_with(venv) == "12.6"


def test_jit_is_refused_by_path_alone_and_cured_by_the_hook(real, venv):
    jit = [venv / "bin/python", write(real.work / "jit.py", JIT), real.project()]
    assert "nvcc-shim enable" in real.run(*jit, status=1).stderr
    assert not list(real.home.rglob("shim_probe.so"))
    real.shim("enable", "--python", venv)
    assert real.run(*jit, CUDA_HOME=real.system).stdout.split() == ["12060"] * 3


def test_a_jit_build_that_was_killed_does_not_hang_the_next(real, venv):
    real.shim("enable", "--python", venv)
    write(real.work / "a.cpp", '#include "pause.h"\nextern "C" int a() { return 1; }\n')
    os.mkfifo(real.work / "pause.h")
    code = "from torch.utils.cpp_extension import load; load('a', 'a.cpp', is_python_module=False)"
    killed = real.start(venv / "bin/python", "-c", code)
    with open(real.work / "pause.h", "w"):
        os.killpg(killed.pid, signal.SIGKILL)
    killed.communicate()
    assert list(real.home.rglob("lock"))
    (real.work / "pause.h").unlink()
    write(real.work / "pause.h", "")
    real.run(venv / "bin/python", "-c", code, seconds=200)
    assert list(real.home.rglob("a.so")) and not list(real.home.rglob("lock"))
