"""Needs an NVIDIA GPU, a toolkit and PyTorch, so CI cannot run it: `make test-gpu`."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHIM = Path(__file__).resolve().parents[2] / "build/bin/nvcc-shim"
DOCTOR_SECONDS = 20
BUILD_AND_RUN = r"""
import ctypes, torch
from torch.utils.cpp_extension import load
open("square.cu", "w").write('''
__global__ void square(float *x) { x[threadIdx.x] *= x[threadIdx.x]; }
extern "C" int run(float *x) { square<<<1, 32>>>(x); return cudaGetLastError(); }
''')
library = ctypes.CDLL(load("square", ["square.cu"], build_directory=".", is_python_module=False))
x = torch.arange(32.0, device="cuda")
assert library.run(ctypes.c_void_p(x.data_ptr())) == 0
assert x.tolist() == [n * n for n in range(32)]
"""


def output(*words, **how):
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, **how).stdout


def changes_to_build(**variables):
    with tempfile.TemporaryDirectory() as folder:
        env = {**os.environ, "NVCC_SHIM_HOME": f"{folder}/state", **variables}
        run = [SHIM, "run", "--", sys.executable, "-c", BUILD_AND_RUN]
        subprocess.run(run, cwd=folder, env=env, check=True)
        journal = json.loads(output(SHIM, "log", "--json", env=env))
    changes = [entry["text"] for entry in journal if "gencode" in entry["text"]]
    print(variables, "gives the right values after:", *changes, sep="\n  ")
    return changes


def cold_doctor(**variables):
    """Its report, with nothing cached."""
    with tempfile.TemporaryDirectory() as folder:
        env = {**os.environ, "NVCC_SHIM_HOME": folder, **variables}
        started = time.monotonic()
        report = json.loads(output(SHIM, "doctor", "--json", "--python", sys.executable, env=env))
    seconds = time.monotonic() - started
    print(f"doctor with {variables} took {seconds:.1f} s; its kernel: {report['test_kernel']}")
    assert seconds < DOCTOR_SECONDS
    return report


query = ["nvidia-smi", "--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"]
name, capability, driver = output(*query).splitlines()[0].split(", ")
report = cold_doctor()
assert report["gpus"][0] == {"name": name, "arch": capability} and report["driver"] == driver
assert f"CUDA Version: {report['driver_cuda']}" in output("nvidia-smi")
assert report["ok"] and report["test_kernel"] == "passed", report
assert not any("headers" in note for note in report["notes"])
print(output(SHIM, "doctor"))
assert cold_doctor(TORCH_CUDA_ARCH_LIST="7.5+PTX")["test_kernel"] == "passed"
(error,) = [
    f for f in cold_doctor(TORCH_CUDA_ARCH_LIST="7.5")["findings"] if f["severity"] == "error"
]
assert error["id"] == "arch-list" and capability in error["fix"]

assert changes_to_build(NVCC_SHIM_ARCH="native", TORCH_CUDA_ARCH_LIST=f"7.5;8.0;{capability}+PTX")
assert changes_to_build(TORCH_CUDA_ARCH_LIST="3.7+PTX;5.0;6.0;7.0")
