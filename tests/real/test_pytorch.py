"""Real PyTorch builds, on a machine whose own toolkit is CUDA 13."""

from collections import Counter

import pytest
from machine import SITE, write
from real_machine import OLD_TORCH, dynamic_section, images, stored

MISMATCH = "mismatches the version that was used to compile"
JIT = """\
import sys
from torch.utils.cpp_extension import load
print(*load("shim_probe", [sys.argv[1] + "/module.cpp", sys.argv[1] + "/kernel.cu"]).versions())
"""


def module_of(venv):
    (module,) = (venv / SITE).glob("shim_probe*.so")
    return module


@pytest.fixture
def venv(real):
    real.install("12.6")
    real.shim("door")
    assert "cuda-13.0" in str((real.door / "view").readlink())
    return real.torch_venv()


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
        e["subject"].split("/")[-1] for e in journal for _ in range(e["text"].count("-D__"))
    )
    assert dropped == {"needs_conversions.cu": 2, "needs_no_macros.cu": 4}


def test_pips_isolated_build_from_a_git_url(real, venv):
    outer = real.torch_venv(OLD_TORCH, "outer")
    real.install("11.8")
    real.run(
        outer / "bin/pip", "install", "--target", venv / SITE, real.isolated_project(), seconds=600
    )
    assert real.built_with(venv) == "12.6"


def test_pips_isolation_by_a_venv(real, venv):
    install = [venv / "bin/pip", "install", "--no-deps", "--use-feature=venv-isolation"]
    real.shim("run", "--", *install, real.isolated_project(), CUDA_HOME=real.system, seconds=600)
    assert real.built_with(venv) == "12.6"


def test_a_pin_where_pip_was_typed_and_a_kept_build_folder(real, venv):
    real.install("12.1")
    project = real.project()
    for version in ("12.1", "12.6"):
        folder = real.root / f"pinned-{version}"
        folder.mkdir()
        real.shim("pin", version, cwd=folder)
    for version in ("12.1", "12.6"):
        real.pip(venv, project, cwd=real.root / f"pinned-{version}")
        assert real.built_with(venv) == version and (project / "build").is_dir()


def test_with_no_matching_toolkit_pip_shows_what_to_run(real):
    said = real.pip(real.torch_venv(), real.project(), status=1).text
    for part in (
        "needs CUDA 12.6, but only 13.0",
        f"13.0 in {real.system}",
        "nvcc-shim fetch 12.6",
    ):
        assert part in said


def test_pytorch_for_11_7_builds_with_debians_11_8(real):
    real.next_on_path(real.install("12.1") / "bin")
    real.install("11.8")
    venv = real.torch_venv(OLD_TORCH)
    real.pip(venv, real.project())
    assert real.built_with(venv) == "11.8"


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


@pytest.mark.parametrize("way", ["run", "hook"])
def test_uv(real, venv, way):
    install = [real.tool("uv"), "pip", "install", "--no-deps", "--python", venv]
    real.env["CUDA_HOME"] = real.system
    if way == "run":
        real.shim("run", "--", *install, real.isolated_project(), seconds=600)
    else:
        real.shim("enable", "--python", venv)
        real.run(
            *install, "--no-build-isolation", f"git+file://{real.project(git=True)}", seconds=600
        )
    assert real.built_with(venv) == "12.6"


def test_uvs_isolated_build_by_path_alone(real, venv):
    real.run(
        real.tool("uv"),
        "pip",
        "install",
        "--no-deps",
        "--python",
        venv,
        real.isolated_project(),
        seconds=600,
    )
    assert real.built_with(venv) == "12.6"


def test_jit_is_refused_by_path_alone_and_cured_by_the_hook(real, venv):
    jit = [venv / "bin/python", write(real.work / "jit.py", JIT), real.project()]
    assert "nvcc-shim enable" in real.run(*jit, status=1).stderr
    assert not list(real.home.rglob("shim_probe.so"))
    real.shim("enable", "--python", venv)
    assert real.run(*jit, CUDA_HOME=real.system).stdout.split() == ["12060"] * 3


def test_gcc_14_as_the_default_with_cuda_12_1(real):
    real.install("12.1")
    real.gcc_14_as("gcc", "cc", "g++", "c++")
    direct = real.run(stored("cuda-12.1") / "bin/nvcc", real.hello(), status=None)
    assert direct.returncode and "unsupported GNU version" in direct.text
    real.nvcc(real.hello(), NVCC_SHIM_CUDA="12.1")
    assert real.run("./a.out").stdout == "12010 12\n"
    venv = real.torch_venv()
    real.pip(venv, real.project(), before=["nvcc-shim", "run", "--"])
    assert real.built_with(venv) == "12.1"


@pytest.mark.parametrize("way", ["run", "hook"])
def test_two_builds_at_once_each_get_their_own_toolkit(real, venv, way):
    real.install("11.8")
    venvs = {"12.6": venv, "11.8": real.torch_venv(OLD_TORCH, "old")}
    for own in venvs.values() if way == "hook" else ():
        real.shim("enable", "--python", own)
    before = ["nvcc-shim", "run", "--"] if way == "run" else []
    builds = [
        real.start(*before, *real.pip_words(own, real.project(version)), CUDA_HOME=real.system)
        for version, own in venvs.items()
    ]
    for build in builds:
        assert (build.communicate(timeout=900), build.returncode)[1] == 0
    assert {version: real.built_with(own) for version, own in venvs.items()} == {
        v: v for v in venvs
    }
