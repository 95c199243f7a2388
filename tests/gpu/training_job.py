"""
The job that bystanders.py runs: builds a JIT extension, then uses Triton and torch.compile.
It writes a line of JSON for each program that it starts after that build, and for each stage.
"""

import ctypes
import json
import os
import shutil
import sys
import time
import traceback
from pathlib import Path

import torch
from torch.utils.cpp_extension import load

KERNEL = """\
__global__ void square(float *x) { x[threadIdx.x] *= x[threadIdx.x]; }
extern "C" int launch(float *x) { square<<<1, 32>>>(x); return cudaDeviceSynchronize(); }
"""
# A setting defines the macro, so only a compile that goes through the shim has it.
WITNESS = """\
#ifndef THROUGH_SHIM
#define THROUGH_SHIM 0
#endif
extern "C" int {name}() {{ return THROUGH_SHIM; }}
"""
HAS_GPU = "--cpu" not in sys.argv

if HAS_GPU:
    import triton
    import triton.language as tl

    @triton.jit
    def add_one(pointer, size: tl.constexpr):
        places = pointer + tl.arange(0, size)
        tl.store(places, tl.load(places) + 1)


def report(**fields):
    with open("report.jsonl", "a") as file:
        print(json.dumps(fields), file=file)


def watch(event, details):
    if event == "subprocess.Popen":
        program, words, _, variables = details
        variables = dict(os.environ if variables is None else variables)
        words = [words] if isinstance(words, (str, bytes)) else words
        found = shutil.which(os.fsdecode(program), path=variables.get("PATH"))
        words = [found or os.fsdecode(program), *map(os.fsdecode, words[1:])]
        report(command=words, variables=variables)


def extension():
    Path("kernel.cu").write_text(KERNEL + WITNESS.format(name="nvcc_was_shim"))
    Path("host.cpp").write_text(WITNESS.format(name="cxx_was_shim"))
    library = ctypes.CDLL(load("witness", ["kernel.cu", "host.cpp"], is_python_module=False))
    report(through_shim={"nvcc": library.nvcc_was_shim(), "c++": library.cxx_was_shim()})
    if HAS_GPU:
        x = torch.arange(32.0, device="cuda")
        torch.cuda.synchronize()
        assert library.launch(ctypes.c_void_p(x.data_ptr())) == 0
        assert x.tolist() == [n * n for n in range(32)]


def triton_kernel():
    x = torch.arange(32.0, device="cuda")
    add_one[(1,)](x, 32)
    assert x.tolist() == list(range(1, 33))


def graph(device):
    from torch._inductor import config

    # Trials of vector instructions and a precompiled header take longer than all the rest.
    config.cpp.vec_isa_ok = False
    if hasattr(config, "cpp_cache_precompile_headers"):
        config.cpp_cache_precompile_headers = False
    x = torch.arange(32.0, device=device)
    assert torch.compile(lambda x: x * 2 + 1, fullgraph=True)(x).tolist() == list(range(1, 65, 2))


def gpu_graph():
    graph("cuda")


def cpu_graph():
    graph("cpu")


def cuda_options():
    """Those of Inductor's C++ wrappers for a GPU, which it takes from the extension builder."""
    from torch._inductor.cpp_builder import get_cpp_torch_device_options

    _, headers, _, _, libraries, *_ = get_cpp_torch_device_options("cuda")
    words = [*(f"-I{path}" for path in headers), *(f"-L{path}" for path in libraries)]
    report(command=["(options)", *words], variables=dict(os.environ))


status = 0
for stage in [extension, *[triton_kernel, gpu_graph] * HAS_GPU, cpu_graph, cuda_options]:
    started = time.monotonic()
    try:
        stage()
    except Exception:  # The later stages still have something to show.
        traceback.print_exc()
        status = 1
    if stage is extension:
        sys.addaudithook(watch)
    report(stage=stage.__name__, seconds=time.monotonic() - started)
sys.exit(status)
