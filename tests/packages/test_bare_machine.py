"""From PyTorch's wheels and no toolkit to an extension that imports, by one `run --fetch`."""

import re
import shutil

import pytest
from machine import SITE, script, write
from real_machine import NEW_TORCH, dynamic_section, stored

NEWEST_TORCH = "2.16.0"
RUN = ["nvcc-shim", "run", "--fetch", "--"]
on_both = pytest.mark.parametrize(("torch", "cuda"), [(NEW_TORCH, "12.6"), (NEWEST_TORCH, "13.2")])

# Hands what the headers say, and what the linked cuBLAS says, to Python.
USES_LIBRARIES = """\
#include <cub/block/block_reduce.cuh>
#include <cublas_v2.h>
#include <cuda_profiler_api.h>
#include <cudnn.h>
#include <curand_kernel.h>
#include <nccl.h>
#include <nvtx3/nvToolsExt.h>
#include <cstdio>

extern "C" void print_versions()
{
    int linked = 0;
    cublasGetProperty(MINOR_VERSION, &linked);
    std::printf("nvidia_cublas %d.%d.\\nnvidia_cublas %d.%d.\\nnvidia_cudnn %d.%d.\\nnvidia_nccl %d.%d.\\n",
                CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_MAJOR, linked, CUDNN_MAJOR,
                CUDNN_MINOR, NCCL_MAJOR, NCCL_MINOR);
}
"""
REPORTS_RUNTIME = """\
#include <cstdio>
__global__ void kernel() {}
int main() { int version = 0; cudaRuntimeGetVersion(&version); std::printf("%d\\n", version); }
"""


def bare(real, torch):
    """Takes the machine's toolkit away, and activates an environment with that PyTorch."""
    (real.toolkits / "13.0").unlink()
    real.env["PATH"] = real.env["PATH"].replace(f"{real.system}/bin:", "")
    real.env["PYTHONPYCACHEPREFIX"] = real.root / "pycache"  # the store may be read-only
    real.env["VIRTUAL_ENV"] = real.torch_venv(torch)
    return real.env["VIRTUAL_ENV"]


def assert_small(real, said):
    (download,) = re.findall(r"installed CUDA .* \((\d+) MB from conda-forge", said)
    client_and_index = 40
    assert int(download) + client_and_index <= 150
    assert int(real.run("du", "-sB1MB", real.state).stdout.split()[0]) <= 500


@on_both
def test_a_published_extension_builds_from_its_sdist(real, torch, cuda):
    venv = bare(real, torch)
    real.env["CFLAGS"] = real.env["CXXFLAGS"] = "-O0 -g0"  # halves the time
    words = real.pip_words(venv, "torch-discounted-cumsum==1.1.0")
    assert_small(real, real.run(*RUN, *words, "--no-binary=:all:", seconds=3600).stderr)
    code = "import torch, torch_discounted_cumsum_cuda as m; print(m.__file__)"
    module = real.run(venv / "bin/python", "-c", code).stdout.strip()
    assert f"libcudart.so.{cuda[:2]}" in dynamic_section(module)


@on_both
def test_the_libraries_are_pytorchs_own_and_the_runtime_is_the_toolkits(real, torch, cuda):
    venv, project = bare(real, torch), real.project()
    write(project / "libraries.cu", USES_LIBRARIES)
    real.env |= {"PROBE_SOURCES": "module.cpp kernel.cu libraries.cu", "PROBE_LIBRARIES": "cublas"}
    assert_small(real, real.pip(venv, project, RUN).stderr)
    assert real.built_with(venv) == cuda
    code = "import ctypes, torch, shim_probe; ctypes.CDLL(shim_probe.__file__).print_versions()"
    versions = real.run(venv / "bin/python", "-c", code).stdout.splitlines()
    assert len(versions) == 4
    for name, version in map(str.split, versions):
        assert list((venv / SITE).glob(f"{name}*-{version}*.dist-info"))

    real.nvcc(write(real.work / "x.cu", REPORTS_RUNTIME))
    major, minor = map(int, cuda.split("."))
    assert real.run("./a.out").stdout == f"{major * 1000 + minor * 10}\n"


def test_the_exact_release_is_fetched_although_another_minor_could_stand_in(real):
    venv = bare(real, NEW_TORCH)
    real.install("12.9")
    real.env["PROBE_DEMANDS_EXACT"] = 1
    assert (
        "nvcc is 12.9" in real.pip(venv, real.project(), ["nvcc-shim", "run", "--"], status=1).text
    )
    real.pip(venv, real.project("again"), RUN)
    assert real.built_with(venv) == "12.6"


@pytest.mark.parametrize("compiler", ["one with glibc 2.43", "none"])
def test_a_gcc_is_fetched_when_none_can_build_for_cuda_13_0(real, compiler):
    venv = bare(real, NEWEST_TORCH)
    real.only_fake_compilers()
    real.env["NVCC_SHIM_CUDA"] = "13.0"
    if compiler != "none":
        for name in ("gcc", "g++", "c++"):
            real_one = shutil.which(name)
            script(
                real.bin / name,
                f'PATH=/usr/bin exec {real_one} -isysroot {stored("debian-glibc")} "$@"',
            )
        assert "rsqrt" in real.run(real.system / "bin/nvcc", "-c", real.hello(), status=None).text
    assert "installed gcc-" in real.pip(venv, real.project(), RUN).stderr
    assert real.built_with(venv) == "13.0"
    (module,) = (venv / SITE).glob("shim_probe*.so")
    assert bytes(real.state) not in module.read_bytes()


def test_pypi_alone_serves_cuda_13(real):
    venv = bare(real, NEWEST_TORCH)
    real.env |= {"NVCC_SHIM_CUDA": "13.3", "NVCC_SHIM_SOURCE": "pypi"}
    real.pip(venv, real.project(), RUN)
    assert real.built_with(venv) == "13.3"
    real.nvcc("-dlto", "-arch=sm_80", real.hello())
    assert real.run("./a.out").stdout.split()[0] == "13030"
