"""An upgrade of PyTorch across a CUDA major, with real builds, imports and installers."""

import pytest
from machine import SITE, write
from real_machine import stored

SETUP = """\
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="light", version="1.0", ext_modules=[CUDAExtension("light", ["light.cu"])],
      cmdclass={"build_ext": BuildExtension})
"""
SOURCE = """\
#include <Python.h>
#include <c10/cuda/CUDAException.h>
__global__ void kernel() {}
void launch() { kernel<<<1, 1>>>(); C10_CUDA_KERNEL_LAUNCH_CHECK(); }
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "light"};
PyMODINIT_FUNC PyInit_light() { return PyModule_Create(&module); }
"""


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_check_finds_what_an_upgrade_breaks_and_rebuild_mends_it(real, installer):
    real.install("12.6")
    real.tool("uv")
    venv, project = real.torch_venv(), real.root / "light"
    write(project / "setup.py", SETUP)
    write(project / "light.cu", SOURCE)
    real.env |= {"VIRTUAL_ENV": venv, "PIP_CACHE_DIR": real.root / "pip-cache"}
    program = ["uv", "pip"] if installer == "uv" else [venv / "bin/pip"]
    real.shim("run", "--", *program, "install", project)
    real.shim("check")
    for link in [path for path in (venv / SITE).iterdir() if path.is_symlink()]:
        link.unlink()
    for entry in (stored("torch-2.16.0") / SITE).iterdir():
        (venv / SITE / entry.name).symlink_to(entry)
    # The bytecode of the stored packages is shared, and these are other packages now.
    real.env["PYTHONPYCACHEPREFIX"] = real.root / "pycache-after"
    load = [venv / "bin/python", "-c", "import torch, light"]
    assert "ImportError" in real.run(*load, status=1).stderr
    (extension,) = real.json("check", status=1)["extensions"]
    assert (extension["problem"]["id"], extension["cuda"]) == ("other-pytorch", "12")
    real.sh(extension["problem"]["fix"] + " --yes")
    real.run(*load)
    assert real.json("check")["extensions"][0]["cuda"] == "13"
