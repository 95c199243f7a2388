"""The hook in a program that is no setup.py, on the builders of old and new PyTorch releases."""

import pytest
from machine import write
from real_machine import NEW_TORCH, OLD_TORCH

WITNESS = 'extern "C" int {name}() {{ return THROUGH_SHIM * CUDART_VERSION; }}\n'
PROGRAM = """\
import ctypes, glob, os, setuptools, torch
before = dict(os.environ)
from torch.utils.cpp_extension import BuildExtension, CUDAExtension, load
sources = ["device.cu", "host.cpp"]
load("witness", sources, is_python_module=False)
setuptools.setup(name="witness", ext_modules=[CUDAExtension("witness", sources)],
                 cmdclass={"build_ext": BuildExtension}, script_args=["-q", "build_ext", "-i"])
for path in [*glob.glob(os.environ["TORCH_EXTENSIONS_DIR"] + "/witness/*.so"), *glob.glob("./*.so")]:
    library = ctypes.CDLL(path)
    print("built with", library.device(), library.host())
# setuptools sets this one by itself.
print("changed", sorted({name for name, _ in before.items() ^ os.environ.items()} - {"PLAT"}))
"""


@pytest.mark.parametrize(
    ("torch", "stale", "number"),
    [(OLD_TORCH, "13.0", 11080), (NEW_TORCH, "13.0", 12060), ("2.16.0", "12.6", 13000)],
)
def test_a_jit_build_and_setuptools_get_the_toolkit_and_the_process_does_not(
    real, torch, stale, number
):
    real.install("11.8")
    real.install("12.6")
    real.env["CUDA_HOME"] = real.toolkits / stale
    venv = real.torch_venv(torch)
    real.shim("enable", "--python", venv)
    write(real.work / "device.cu", WITNESS.format(name="device"))
    write(real.work / "host.cpp", "#include <cuda_runtime_api.h>\n" + WITNESS.format(name="host"))
    flags = {"NVCC_SHIM_ADD": "-DTHROUGH_SHIM=1", "NVCC_SHIM_CXX_ADD": "-DTHROUGH_SHIM=1"}
    program = write(real.work / "build.py", PROGRAM)
    said = real.run(venv / "bin/python", program, **flags).stdout
    assert said.splitlines()[-3:] == [*[f"built with {number} {number}"] * 2, "changed []"]
