"""Libraries that compile while a program runs, on a machine with no toolkit."""

import os
import signal

import pytest
from machine import SITE, wait_until
from real_machine import images, stored

TORCH = "2.11.0"
RUN = ["nvcc-shim", "run", "--fetch", "--"]
# Each is what the library does on its first use, up to the launch that would need a GPU.
FIRST_USE = {
    "deepspeed==0.20.4": """\
from deepspeed.ops.op_builder import FusedAdamBuilder
assert FusedAdamBuilder().load().multi_tensor_adam
""",
    "flashinfer-python==0.6.12": """\
from flashinfer.jit.quantization import gen_quantization_module
assert gen_quantization_module().build_and_load().packbits
""",
    "cupy-cuda13x==14.3.0": """\
from cupy.cuda.compiler import compile_using_nvcc
source = '#include <cuda_fp16.h>\\n__global__ void one(__half *x) { *x = 1; }'
assert compile_using_nvcc(source, arch="90").startswith(b"\\x7fELF")
""",
}

# PyTorch and CuPy look in /usr/local/cuda by themselves.
HIDDEN = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
HIDDEN += ['for each in /usr/local/cuda*; do mount -t tmpfs none $each; done; exec "$@"', "sh"]


def machine_with(real, requirement):
    """The Python of an environment with that library, where there is no toolkit."""
    (real.toolkits / "13.0").unlink()
    real.env["PATH"] = real.env["PATH"].replace(f"{real.system}/bin:", "")
    real.env["PATH"] = real.env["PATH"].replace(f"{real.door}/bin:", "")
    (real.bin / "nvcc-shim").symlink_to(real.door / "bin/nvcc-shim")
    real.env["PYTHONPYCACHEPREFIX"] = real.root / "pycache"
    venv = real.venv(activate=True)
    # A link for each file, so that no installer can reach into the store.
    real.run("cp", "-as", f"{stored(f'torch-{TORCH}') / SITE}/.", venv / SITE)
    real.run(real.tool("uv"), "pip", "install", requirement, f"torch=={TORCH}")
    real.env |= {
        "TORCH_CUDA_ARCH_LIST": "9.0",
        "FLASHINFER_CUDA_ARCH_LIST": "9.0",
        "DS_ACCELERATOR": "cuda",
    }
    return venv / "bin/python"


@pytest.mark.parametrize("requirement", FIRST_USE)
def test_it_compiles_only_under_run(real, requirement):
    program = [machine_with(real, requirement), "-c", FIRST_USE[requirement]]
    print(real.run(*HIDDEN, *program, status=1).stderr[-300:])
    real.run(*HIDDEN, *RUN, *program, seconds=3600)


def test_gsplat_is_disabled_but_under_run(real):
    """Its whole build is long, so it is stopped once it has some GPU code."""
    program = [machine_with(real, "gsplat==1.5.3"), "-c", "import gsplat.cuda._backend"]
    assert "No CUDA toolkit found" in real.run(*HIDDEN, *program).stdout
    build = real.start(*HIDDEN, *RUN, *program, MAX_JOBS=1, FAST_COMPILE=1)

    def has_code():
        assert build.poll() is None, build.communicate()
        return any(
            images(path) == {"sm_90"} for path in real.home.glob(".cache/*/gsplat*/*.cuda.o")
        )

    wait_until(has_code, seconds=3600)
    os.killpg(build.pid, signal.SIGKILL)
    build.communicate()
