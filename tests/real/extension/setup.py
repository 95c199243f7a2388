"""A small real extension. It avoids torch/extension.h, which takes a minute to compile."""

import os
import re
import subprocess

import torch
from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CUDAExtension

if os.environ.get("PROBE_DEMANDS_EXACT"):
    banner = subprocess.check_output([f"{CUDA_HOME}/bin/nvcc", "-V"], text=True)
    found = re.search(r"release (\d+\.\d+)", banner).group(1)
    if found != torch.version.cuda:
        raise RuntimeError(f"nvcc is {found}, and PyTorch was built with {torch.version.cuda}")

extension = CUDAExtension(
    "shim_probe",
    os.environ.get("PROBE_SOURCES", "module.cpp kernel.cu").split(),
    include_dirs=os.environ.get("PROBE_INCLUDE", "").split(),
    libraries=os.environ.get("PROBE_LIBRARIES", "").split(),
    extra_compile_args={"cxx": [], "nvcc": os.environ.get("PROBE_NVCC_FLAGS", "").split()},
)
setup(
    name="shim_probe",
    version="1",
    py_modules=[],
    ext_modules=[extension],
    cmdclass={"build_ext": BuildExtension.with_options(use_ninja=not os.getenv("PROBE_NO_NINJA"))},
)
