"""A wheel that is built under `run` can be handed to a colleague."""

import re
import zipfile
from pathlib import Path

from machine import SITE, write
from real_machine import dynamic_section

SETUP = """\
from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CUDAExtension
flags = {"cxx": ["-g"], "nvcc": ["-g"]}
module = CUDAExtension("gift", ["host.cpp", "kernel.cu"], extra_compile_args=flags,
                       runtime_library_dirs=[CUDA_HOME + "/lib64"])
setup(name="gift", version="1", ext_modules=[module], cmdclass={"build_ext": BuildExtension})
"""
HOST = """\
#include <c10/util/Exception.h>
#include <cuda_runtime_api.h>
extern "C" int version() {
    int number;
    TORCH_CHECK(cudaRuntimeGetVersion(&number) == cudaSuccess);
    return number;
}
"""
# libcu++ puts __FILE__ into its assertions, in device code too.
KERNEL = """\
#define LIBCUDACXX_ENABLE_ASSERTIONS
#include <cuda/std/atomic>
#include <cuda/std/span>
__global__ void kernel(cuda::std::span<int> values, int at) { values[at] = 1; }
"""


def test_it_does_not_name_the_state_directory(real, venv):
    state = real.root / "link"
    state.symlink_to(real.state)
    for name, text in {"setup.py": SETUP, "host.cpp": HOST, "kernel.cu": KERNEL}.items():
        write(real.work / name, text)
    real.shim("run", "--", venv / "bin/python", "setup.py", "bdist_wheel", NVCC_SHIM_HOME=state)
    (wheel,) = real.work.glob("dist/*.whl")
    zipfile.ZipFile(wheel).extractall(real.root / "unpacked")
    (module,) = real.root.glob("unpacked/*.so")
    content = module.read_bytes()
    assert b"/nvcc-shim/installs/" in content
    assert bytes(real.state) not in content and bytes(state) not in content
    # Its run path does what it was there for: the module loads although PyTorch is not imported.
    assert "nvidia/cuda_runtime/lib" in dynamic_section(module)
    load = f"import ctypes; print(ctypes.CDLL('{module}').version())"
    assert real.run(venv / "bin/python", "-c", load).stdout == "12060\n"
    assert "libcudart.so.12" in real.shim("check", "--python", venv, wheel).stdout


def run_path_of(real, venv, flags, script="setup.py", torch=True):
    """Of a library that this script links, with VIEW for the toolkit's directory."""
    flags += f" -L{venv / SITE}/torch/lib" * torch
    link = f"$CXX -shared -xc++ /dev/null -o a.so -L$CUDA_HOME/lib64 {flags}"
    write(real.work / script, f"import os\nassert not os.system({link!r})")
    real.shim("run", "--", venv / "bin/python", script)
    path = re.search(r"R(?:UN)?PATH.*\[(.*)\]", dynamic_section(real.work / "a.so"))[1]
    return re.sub(rf"{real.state}[^:]*", "VIEW", path).replace(f"{venv / SITE}/", "")


def test_a_run_path_moves_in_every_spelling_where_pytorch_has_the_libraries(real, venv):
    real.env["VIRTUAL_ENV"] = venv
    for flags in [
        "-Wl,-rpath,/mine:$CUDA_HOME/lib64",
        "-Wl,-rpath=/mine,--enable-new-dtags,-R$CUDA_HOME/lib64",
        "-Wl,-rpath,/mine -Wl,-rpath -Wl,$CUDA_HOME/lib64",
        "-Xlinker -rpath -Xlinker /mine -Xlinker --rpath=$CUDA_HOME/lib64",
    ]:
        assert run_path_of(real, venv, f"{flags} -lcublas") == "/mine:torch/lib:nvidia/cublas/lib"
    flags = "-Wl,-rpath,$CUDA_HOME/lib64"
    assert run_path_of(real, venv, flags, torch=False) == "VIEW"
    assert run_path_of(real, venv, flags, "train.py") == "VIEW"
    write(Path(real.under_run("printf %s $CUDA_HOME")) / "lib64/libnpp.so", "INPUT(-lm)")
    assert run_path_of(real, venv, f"{flags} -lnpp") == "VIEW"


def test_nvcc_takes_a_state_directory_whose_name_holds_a_space(real, venv):
    write(real.work / "setup.py", "import os\nassert not os.system('nvcc -g -c kernel.cu')")
    write(real.work / "kernel.cu", KERNEL)
    real.shim("run", "--", venv / "bin/python", "setup.py", NVCC_SHIM_HOME=real.root / "my state")
    content = (real.work / "kernel.o").read_bytes()
    assert b"/nvcc-shim/installs/" in content and b"my state" not in content
