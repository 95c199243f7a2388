"""Real Inductor beside the hook and under `run`, and a real nvcc behind a wrapper."""

from machine import ROOT, script, write

FLAGS = "from torch._inductor.cpp_builder import CppOptions; print(*CppOptions().get_cflags())"


def test_inductors_compilers_get_the_same_with_the_hook_as_without(real, venv):
    check = [ROOT / "tests/gpu/bystanders.py", real.door / "bin/nvcc-shim", "--cpu"]
    toolkit = real.toolkits / "12.6"
    said = real.run(venv / "bin/python", *check, CUDA_HOME=toolkit, **real.without_shim()).stdout
    assert "PASSED" in said and f"-I{toolkit}/include" in said


def test_inductor_recognises_gcc_under_run(real, venv):
    flags = real.shim("run", "--", venv / "bin/python", "-c", FLAGS).stdout.split()
    assert {"fno-tree-loop-vectorize", "fexcess-precision=fast"} <= set(flags)


def test_a_wrapper_of_nvcc_as_cxx_builds_under_run(real):
    wrapper = script(real.bin / "nvcc_wrapper", 'exec nvcc -ccbin g++ "$@"')
    write(real.work / "Makefile", "hello: hello.cu\n\t$(CXX) -arch=sm_80 -lineinfo $< -o $@\n")
    real.hello()
    real.shim("run", "--", "make", CXX=wrapper)
    assert real.run("./hello").stdout.startswith("13000 ")
