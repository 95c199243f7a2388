"""Kept build directories with the real compilers."""

import re

from machine import write

PART = "#include <cuda_runtime_api.h>\nint {name}() {{ return CUDART_VERSION; }}\n"
MAIN = '#include <cstdio>\nint a(), b(), host();\nint main() { printf("%d %d %d", a(), b(), host()); }\n'
MAKEFILE = """\
CUDA_HOME ?= $(dir $(shell which nvcc))..
program: a.cuo b.cuo host.obj main.o vendor.o
\t$(CXX) $^ -L$(CUDA_HOME)/lib64 -lcudart -Wl,-rpath,$(CUDA_HOME)/lib64 -o $@
%.cuo: %.cu
\tnvcc -arch=sm_80 -c $< -o $@
%.obj: %.cpp
\t$(CXX) -I$(CUDA_HOME)/include -c $< -o $@
"""


def test_a_makefile_goes_from_toolkit_to_toolkit_and_leaves_a_prebuilt_object(real):
    real.install("12.6")
    real.shim("door")
    for name in ("a.cu", "b.cu", "host.cpp"):
        write(real.work / name, PART.format(name=name.split(".")[0]))
    write(real.work / "main.cpp", MAIN)
    write(real.work / "Makefile", MAKEFILE)
    write(real.work / "vendor.c", "int vendor;")
    real.sh("cc -O2 -c vendor.c; c++ -c main.cpp")
    prebuilt = (real.work / "vendor.o").stat()

    real.sh("make && cp program first")
    said = real.shim("run", "--cuda", "12.6", "--", "make", status=2).stderr
    assert "host.obj" in said
    real.sh(re.search("fix: +(.*)", said)[1])
    assert real.run("./program").stdout == "12060 12060 12060"

    real.shim("run", "--cuda", "13.0", "--", "make")
    assert real.run("./program").stdout == "13000 13000 13000"
    assert (real.work / "vendor.o").stat().st_mtime_ns == prebuilt.st_mtime_ns

    real.shim("door", "--cuda", "12.6")
    assert real.run("./first").stdout == "13000 13000 13000"
