"""NVIDIA's own aarch64 nvcc behind the aarch64 shim. Only `make test-arm` can run this."""

from machine import write
from real_machine import HELLO, images, stored


def test_a_repaired_command_gives_an_arm_object(machine):
    machine.env |= {
        "NVCC_SHIM_CUDA": stored("pypi-arm") / "nvidia/cu13",
        "QEMU_LD_PREFIX": stored("debian-arm") / "usr/aarch64-linux-gnu",
    }
    source = write(machine.work / "hello.cu", HELLO)
    machine.nvcc("-c", source, "-gencode=arch=compute_70,code=sm_70", "-arch=sm_90", seconds=900)
    for binary in (machine.work / "hello.o", machine.door / "bin/nvcc"):
        assert "AArch64" in machine.run("readelf", "-h", binary).stdout
    assert images(machine.work / "hello.o") >= {"sm_75", "sm_90"}
