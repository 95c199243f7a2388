"""Lean text and steps side by side, with real toolkits and the headers of old and new PyTorch."""

import os
import re

import pytest
from machine import HALF_MACROS, PYTHON, SITE, fake_torch, gencodes, write
from real_machine import NEW_TORCH, OLD_TORCH, images, stored, toolkit_root
from same_code import changed_host_functions, differences, gpu_functions, host_functions

KERNEL = """\
template <typename T> __global__ void twice(T *x) { x[threadIdx.x] *= 2; }

void launch(torch::Tensor x)
{
    AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "twice", [&] { twice<<<1, 32>>>(x.data_ptr<scalar_t>()); });
}
"""
HOST = """\
#include <torch/extension.h>
#include "scale.h"

extern "C" void show()
{
    // Each of these has a near miss that compiles too: at::ones, and var(self, bool unbiased).
    c10::OptionalDeviceGuard guard(at::device_of({at::ones({1}), at::ones({2})}));
    bool tracks = torch::ones({1}, torch::requires_grad()).requires_grad();
    int dimensions = at::var(torch::ones({2, 3}), 1).dim();
#if TORCH_VERSION_MAJOR == 2 && defined(PY_VERSION_HEX)
    printf("%d %d %g\\n", tracks, dimensions, scaled(torch::ones({1})).item<double>());
#endif
}
"""
SCALE = "inline auto scaled(at::Tensor x) { return at::mul(x, 3); }\n"


def flags(version):
    include = stored(f"torch-{version}") / SITE / "torch/include"
    python = f"{PYTHON.parent.parent}/include/{PYTHON.name}"
    return [f"-I{folder}" for folder in (include, include / "torch/csrc/api/include", python)]


@pytest.fixture
def dumps(monkeypatch):
    monkeypatch.setenv("PATH", f"{toolkit_root('12.6')}/bin:{os.environ['PATH']}")


def fast(real, *words, **env):
    """Fails if the file had to be compiled as asked."""
    result = real.shim("run", "--", *words, NVCC_SHIM_VERBOSE=2, **env)
    assert "compiled as asked" not in result.stderr, result.stderr[-4000:]


def assert_same_code(real, *words, **env):
    fast(real, "nvcc", *words, "-o", "fast.o", **env)
    real.shim("run", "--", "nvcc", *words, "-o", "asked.o", NVCC_SHIM_SPEED="off", **env)
    asked = gpu_functions(real.work / "asked.o")
    assert asked and not differences(asked, gpu_functions(real.work / "fast.o"))
    assert not changed_host_functions(real.work / "asked.o", real.work / "fast.o")


def test_a_lean_object_has_the_same_code_and_runs(real, venv, dumps):
    write(real.work / "a.cu", HOST + KERNEL)
    write(real.work / "scale.h", SCALE)
    words = ["-c", "a.cu", "-arch=sm_80", "-Xcompiler=-fPIC", "-std=c++17"]
    words += ["--expt-relaxed-constexpr", *HALF_MACROS, *flags(NEW_TORCH)]
    assert_same_code(real, *words, VIRTUAL_ENV=venv)
    assert images(real.work / "fast.o") == {"sm_80", "compute_80"}

    libraries = [f"-L{venv / SITE}/torch/lib", "-ltorch_cpu", "-lc10"]
    real.nvcc("-shared", "fast.o", "-o", "a.so", *libraries, VIRTUAL_ENV=venv)
    code = "import ctypes, torch; ctypes.CDLL('./a.so').show()"
    assert real.run(venv / "bin/python", "-c", code).stdout == "1 1 3\n"


# nvcc names a module by its first external function, and at random where there is none.
MODULES = {
    "named": "void launch() { hidden<<<1, 1>>>(); }",
    "random": "static void (*volatile kept)() = hidden;",
    "named-apart": "#ifdef __CUDA_ARCH__\nint one() { return 1; }\n#endif\nvoid two() { hidden<<<1, 1>>>(); }",
}


@pytest.mark.parametrize("module", MODULES)
@pytest.mark.parametrize(("cuda", "phase"), [("12.1", "-c"), ("12.6", "-dc")])
def test_all_steps_agree_on_the_name_of_the_module(real, dumps, cuda, phase, module):
    real.install(cuda)
    torch = fake_torch(real.root / "site", cuda)
    write(torch / "include/c10/own.h", "")
    hidden = "#include <c10/own.h>\nnamespace { __global__ void hidden() {} }\n"
    write(real.work / "a b.cu", hidden + MODULES[module])
    words = [phase, "a b.cu", f"-I{torch}/include", *gencodes("70 80+PTX"), "--threads", "2"]
    fast(real, "nvcc", *words, "-MMD", "-MF", "a.d", "-o", "a.o", NVCC_SHIM_CUDA=cuda)
    assert images(real.work / "a.o") == {"sm_70", "sm_80", "compute_80"}
    listings = real.sh("cuobjdump -symbols a.o; strings a.o", PATH=os.environ["PATH"]).stdout
    assert len(set(re.findall(r"_GLOBAL__N__\w+?6hiddenEv", listings))) == 1

    write(real.work / "Makefile", "include a.d\na.o: ; false\n")
    real.run("make", "a.o")
    os.utime(torch / "include/c10/own.h", (2**31, 2**31))
    real.run("make", "a.o", status=2)


def test_nvcc_too_notices_code_that_was_left_out(real):
    real.install("12.6")
    torch = fake_torch(real.root / "site", "12.6")
    write(torch / "include/c10/own.h", "")
    write(torch / "include/ATen/core/ivalue.h", "inline int boxed() { return 7; }\n")
    write(real.work / "a.cu", "#include <ATen/core/ivalue.h>\nint main() { return boxed(); }\n")
    fast(real, "nvcc", "-c", "a.cu", f"-I{torch}/include", "-o", "a.o", NVCC_SHIM_CUDA="12.6")
    real.sh("nvcc a.o && ./a.out", status=7, NVCC_SHIM_CUDA="12.6")


BINDINGS = """\
struct Twice : torch::autograd::Function<Twice> {
    static at::Tensor forward(torch::autograd::AutogradContext *, at::Tensor x) { return x * 2; }
    static torch::autograd::variable_list backward(torch::autograd::AutogradContext *,
                                                   torch::autograd::variable_list all) { return all; }
};
at::Tensor twice(at::Tensor x) { return Twice::apply(x.index({torch::indexing::Slice(1)})); }
TORCH_LIBRARY(own, m) { m.def("twice", twice); }
PYBIND11_MODULE(own, m) { m.def("twice", twice); }
"""


@pytest.mark.parametrize(
    ("version", "cuda", "standard"), [(OLD_TORCH, "11.8", 14), ("2.16.0", "13.0", 20)]
)
def test_other_releases_of_pytorch_give_the_same_host_code(real, version, cuda, standard):
    write(real.work / "a.cpp", HOST + BINDINGS)
    write(real.work / "scale.h", SCALE)
    words = ["sh", "-c", '"$CXX" "$@"', "sh", f"-std=c++{standard}", *flags(version), "-c", "a.cpp"]
    toolkit = real.toolkit(cuda, real.root / "fake")
    fast(real, *words, "-o", "fast.o", NVCC_SHIM_CUDA=toolkit)
    real.shim("run", "--", *words, "-o", "asked.o", NVCC_SHIM_CUDA=toolkit, NVCC_SHIM_SPEED="off")
    own = host_functions(real.work / "fast.o")
    assert "PyInit_own" in own and not differences(host_functions(real.work / "asked.o"), own)
