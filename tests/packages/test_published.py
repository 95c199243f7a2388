"""Published extensions from their PyPI sdists, unedited. Too slow for CI: `make test-packages`."""

import shutil

import pytest
from machine import SITE
from real_machine import NEW_TORCH, OLD_TORCH, dynamic_section, images

NEWEST_TORCH = "2.16.0"
MISMATCH = "mismatches the version"


def wrong_toolkit_on_path(real, venv):
    return []


def stale_variable_under_run(real, venv):
    real.env["CUDA_HOME"] = real.system
    return ["nvcc-shim", "run", "--"]


def stale_variable_with_the_hook(real, venv):
    real.env["CUDA_PATH"] = real.system
    real.shim("enable", "--python", venv)
    return []


def old_target(real, venv):
    real.next_on_path(real.toolkits / "12.6/bin")
    real.env["TORCH_CUDA_ARCH_LIST"] = "3.5;8.0"
    return []


def gcc_14(real, venv):
    real.next_on_path(real.toolkits / "12.6/bin")
    real.gcc_14_as("gcc", "g++")
    return ["nvcc-shim", "run", "--"]


FORCE = {"FORCE_CUDA": 1}
# requirement, the module to import, its own variables, PyTorch, the fault, the error without the shim
PACKAGES = [
    ("torch-discounted-cumsum==1.1.0", "torch_discounted_cumsum_cuda", {}, NEW_TORCH, wrong_toolkit_on_path, MISMATCH),
    ("chamferdist==1.0.3", "chamferdist._C", FORCE, NEW_TORCH, old_target, "Unsupported gpu architecture"),
    ("torch-linear-assignment==0.1.0rc0", "torch_linear_assignment._backend", {**FORCE, "TLA_BUILD_LEGACY_CUDA": 1}, NEW_TORCH, gcc_14, "unsupported GNU version"),
    ("deepspeed==0.16.9", "deepspeed.ops.adam.fused_adam_op", {"DS_BUILD_FUSED_ADAM": 1, "DS_ACCELERATOR": "cuda"}, NEW_TORCH, stale_variable_with_the_hook, "does not match the version torch was compiled with"),
    ("torch-discounted-cumsum==1.1.0", "torch_discounted_cumsum_cuda", {}, OLD_TORCH, stale_variable_with_the_hook, MISMATCH),
    ("chamferdist==1.0.3", "chamferdist._C", FORCE, OLD_TORCH, wrong_toolkit_on_path, MISMATCH),
    ("spatial-correlation-sampler==0.5.0", "spatial_correlation_sampler_backend", {}, OLD_TORCH, stale_variable_under_run, MISMATCH),
]  # fmt: skip

# Loads the compiled module by its file, since the packages' own dependencies are not installed.
LOAD = """\
import importlib.util, sys, torch
print(len(dir(importlib.util.module_from_spec(importlib.util.spec_from_file_location(*sys.argv[1:])))))
"""


@pytest.mark.parametrize("row", PACKAGES, ids=[f"{row[0]}-torch{row[3]}" for row in PACKAGES])
def test_fails_without_the_shim_and_builds_with_it(real, row):
    requirement, module, variables, torch, fault, error = row
    real.install("12.6")
    real.install("11.8")
    venv = real.torch_venv(torch)
    real.env |= variables | {"PIP_NO_BINARY": ":all:"}
    before = fault(real, venv)
    assert (
        error
        in real.pip(
            venv, requirement, status=1, NVCC_SHIM_DISABLE=1, seconds=3600, **real.without_shim()
        ).text
    )
    real.pip(venv, requirement, before, seconds=3600)
    (binary,) = (venv / SITE).glob(module.replace(".", "/") + ".*so")
    assert int(real.run(venv / "bin/python", "-c", LOAD, module, binary).stdout) > 6
    assert ("libcudart.so.12" if torch == NEW_TORCH else "libcudart.so.11") in dynamic_section(
        binary
    )


def test_an_isolated_build_that_downloads_pytorch_itself(real):
    real.install("12.6")
    venv = real.torch_venv()
    real.run(
        venv / "bin/pip",
        "install",
        "--no-deps",
        real.isolated_project(f"torch=={NEW_TORCH},!={NEW_TORCH}+linked"),
        seconds=3600,
    )
    assert real.built_with(venv) == "12.6"


def test_the_ccache_that_the_newest_pytorch_puts_in_front_follows_the_settings(real):
    venv, project = real.torch_venv(NEWEST_TORCH), real.project()
    real.tool("ccache", "caches")
    real.shim("enable", "--python", venv)
    real.env |= {"TORCH_CUDA_ARCH_LIST": "8.0;9.0", "CCACHE_LOGFILE": real.root / "ccache.log"}
    for arch in ("80", "90"):
        real.pip(venv, project, NVCC_SHIM_ARCH=arch)
        (module,) = (venv / SITE).glob("shim_probe*.so")
        assert images(module) == {f"sm_{arch}"}
        shutil.rmtree(project / "build")
    assert "/bin/nvcc" in (real.root / "ccache.log").read_text()
