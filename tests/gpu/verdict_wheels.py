"""
Makes the wheels that verdicts.py tries on a GPU. It needs the tests' store and an index, but no GPU.

usage: PYTHONPATH=tests python tests/gpu/verdict_wheels.py DIRECTORY PYTHON_VERSION

They are meant for PyTorch 2.11 on a GPU of compute capability 9.0, with a driver for CUDA 13.0.
"""

import functools
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

from machine import SITE, write
from real_machine import stored

TORCH, NEWER_CUDA = "2.11.0", "13.2"
PUBLISHED = [
    *(f"torchvision=={release}" for release in ("0.21.0", "0.25.0", "0.26.0", "0.29.2")),
    *(f"torchaudio=={release}" for release in ("2.6.0", "2.8.0", "2.10.0", "2.11.0")),
]
HOST = """\
#include <ATen/core/Tensor.h>
#include <torch/library.h>
extern "C" const char *launch(float *values);
static void square(at::Tensor values) {
#ifdef WITH_CUDA
    const char *error = launch(values.data_ptr<float>());
    TORCH_CHECK(!error, std::string(error));
#else
    TORCH_CHECK(false, "Not compiled with GPU support");
#endif
}
TORCH_LIBRARY(tiny, library) { library.def("square", square); }
"""
KERNEL = """\
__global__ void square(float *values) { values[threadIdx.x] *= values[threadIdx.x]; }
extern "C" const char *launch(float *values) {
    square<<<1, 32>>>(values);
    cudaError_t error = cudaGetLastError();
    return error ? cudaGetErrorString(error) : nullptr;
}
"""
INIT = "import os, torch\ntorch.ops.load_library(os.path.dirname(__file__) + '/_C.so')\n"


class Build(NamedTuple):
    codes: str = "sm_90"
    cuda: str = "13.0"
    torch: str = TORCH
    flags: str = ""
    runtime: str = "shared"
    fault: str = ""


BUILDS = {
    "sm90": Build(),
    "sm90a": Build("sm_90a"),
    "sm80_sm90_sm100": Build("sm_80 sm_90 sm_100"),
    "sm75_ptx75": Build("sm_75 compute_75"),
    "sm86_ptx86": Build("sm_86 compute_86"),
    "ptx90": Build("compute_90"),
    "ptx90a": Build("compute_90a"),
    "ptx80_ptx120": Build("compute_80 compute_120"),
    "compressed_sm90": Build(flags="-Xfatbin=-compress-all"),
    "debug_sm90": Build(flags="-G"),
    "static_sm90": Build(runtime="static"),
    "newer_cuda_sm90": Build("sm_90 compute_90", NEWER_CUDA),
    "cuda12_static_sm90": Build(cuda="12.6", runtime="static"),
    "cuda12_static_ptx50": Build("sm_50 compute_50", "12.6", runtime="static"),
    "cuda12_sm90": Build(cuda="12.6"),
    "cuda12_ptx70": Build("compute_70", "12.6"),
    "cuda12_sm80": Build("sm_80", "12.6"),
    "sm80": Build("sm_80"),
    "sm86_sm89": Build("sm_86 sm_89"),
    "sm100_ptx100": Build("sm_100 compute_100"),
    "sm80_ptx120": Build("sm_80 compute_120"),
    "compressed_sm89": Build("sm_89", flags="-Xfatbin=-compress-all"),
    "newer_cuda_ptx80": Build("sm_80 compute_80", NEWER_CUDA),
    "torch1_13": Build(torch="1.13.1"),
    "torch2_7": Build(torch="2.7.1"),
    "torch2_16": Build(torch="2.16.0"),
    "no_cuda_half": Build(fault="cpu"),
    "source_left_out": Build(fault="no kernel"),
    "cut_short": Build(fault="cut"),
}


def run(*words):
    subprocess.run([str(word) for word in words], check=True)


@functools.cache
def toolkit(release):
    if release != NEWER_CUDA:
        return stored(f"cuda-{release}")
    parts = f"cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]=={release}.*"
    run(*PIP, "install", "-q", "--target", SCRATCH / "cuda", parts)
    return SCRATCH / "cuda/nvidia/cu13"


@functools.cache
def host_object(torch, with_cuda):
    path = SCRATCH / f"host-{torch}-{with_cuda}.o"
    flags = ["-std=c++20" if torch == "2.16.0" else "-std=c++17", *["-DWITH_CUDA"] * with_cuda]
    flags += ["-D_GLIBCXX_USE_CXX11_ABI=0"] * torch.startswith("1.")
    include = stored(f"torch-{torch}") / SITE / "torch/include"
    run(
        "g++",
        "-c",
        "-w",
        "-fPIC",
        *flags,
        "-I",
        include,
        write(SCRATCH / "host.cpp", HOST),
        "-o",
        path,
    )
    return path


def module_of(build):
    module, kernel, root = SCRATCH / "_C.so", SCRATCH / "kernel.o", toolkit(build.cuda)
    inputs = [host_object(build.torch, build.fault != "cpu")]
    if build.fault not in ("cpu", "no kernel"):
        targets = [
            f"-gencode=arch=compute_{code.partition('_')[2]},code={code}"
            for code in build.codes.split()
        ]
        source = write(SCRATCH / "kernel.cu", KERNEL)
        flags = ["-c", "-Xcompiler=-fPIC", *targets, *build.flags.split()]
        run(root / "bin/nvcc", *flags, source, "-o", kernel)
        name = "libcudart_static.a" if build.runtime == "static" else "libcudart.so.??"
        inputs += [kernel, next(root.glob(f"lib/{name}"))]
    libraries = stored(f"torch-{build.torch}") / SITE / "torch/lib"
    run("g++", "-shared", "-s", *inputs, "-L", libraries, "-lc10", "-ltorch_cpu", "-o", module)
    content = module.read_bytes()
    return content[: len(content) // 2] if build.fault == "cut" else content


def write_wheel(name, module):
    info = f"{name}-1.dist-info"
    files = {
        "tiny/__init__.py": INIT,
        "tiny/_C.so": module,
        f"{info}/METADATA": f"Name: {name}\nVersion: 1\nRequires-Dist: torch\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nTag: py3-none-linux_x86_64\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in files)
    path = DIRECTORY / f"{name}-1-py3-none-linux_x86_64.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for inside, content in files.items():
            wheel.writestr(inside, content)


DIRECTORY = Path(sys.argv[1])
PIP = [stored(f"torch-{TORCH}") / "bin/python", "-B", "-m", "pip"]
for requirement in [*PUBLISHED, "nvidia-cuda-runtime-cu12==12.8.90"]:
    options = ["--no-deps", "--only-binary=:all:", "--python-version", sys.argv[2]]
    run(*PIP, "download", "-q", *options, "-d", DIRECTORY, requirement)
with tempfile.TemporaryDirectory() as scratch:
    SCRATCH = Path(scratch)
    for name, build in BUILDS.items():
        write_wheel(name, module_of(build))
