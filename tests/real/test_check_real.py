"""`check` on what the real nvcc writes, with the real PyTorch. tests/packages has published wheels."""

import pytest
from extensions import record
from machine import SITE, gencodes, write
from real_machine import images

KERNEL = """\
void fail() asm("%s");
__global__ void kernel(int *p) { *p = 1; }
void launch() { fail(); kernel<<<1, 1>>>(nullptr); }
"""
CHECK_FAIL = "_ZN3c106detail14torchCheckFailEPKcS2_j"


@pytest.mark.parametrize(
    ("cuda", "targets", "symbol", "problem"),
    [
        ("12.6", "80+PTX 90a", CHECK_FAIL + "S2_", None),
        ("12.6", "80", CHECK_FAIL + "RKSs", "cxx-abi"),
        ("12.6", "80+PTX", CHECK_FAIL + "S2_", "ptx-too-new"),
        ("13.0", "80+PTX 100f", CHECK_FAIL + "S2_", "driver-too-old"),
    ],
)
def test_what_nvcc_has_built(real, cuda, targets, symbol, problem):
    real.gpus("9.0", driver="550.54", cuda="12.4")
    venv, nvcc = real.torch_venv(), real.system if cuda == "13.0" else real.install(cuda)
    file, source = venv / SITE / "ext.so", write(real.work / "kernel.cu", KERNEL % symbol)
    links = [f"-L{venv / SITE}/torch/lib", "-lc10", "-Xlinker=--no-as-needed", "--no-device-link"]
    words = [nvcc / "bin/nvcc", "-shared", "-Xcompiler=-fPIC", *gencodes(targets), source, *links]
    real.run(*words, "-o", file)
    record(venv / SITE, "ext", "1.0", [file])
    (extension,) = real.json("check", "--python", venv, status=int(bool(problem)))["extensions"]
    assert (extension["problem"] or {}).get("id") == problem
    # cuobjdump 12.6 does not know the later GPUs.
    assert set(extension["targets"]) == (
        images(file) if cuda == "12.6" else {"sm_80", "compute_80", "sm_100f"}
    )
