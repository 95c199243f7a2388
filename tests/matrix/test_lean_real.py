"""headers = lean with the real nvcc, and with the headers of old and new PyTorch."""

import pytest
from machine import HALF_MACROS, PYTHON, SITE, write
from real_machine import NEW_TORCH, OLD_TORCH, images, stored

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


def test_a_lean_object_means_the_same(real, venv):
    write(real.work / "a.cu", HOST + KERNEL)
    write(real.work / "scale.h", SCALE)
    words = ["-c", "a.cu", "-MD", "-MF", "a.d", "-arch=sm_80", "-Xcompiler=-fPIC", "-std=c++17"]
    words += ["--expt-relaxed-constexpr", *HALF_MACROS, *flags(NEW_TORCH)]
    real.nvcc(*words, NVCC_SHIM_HEADERS="lean")
    inputs = (real.work / "a.d").read_text()
    assert "scale.h" in inputs and "ops/mul.h" in inputs and "/lean/" in inputs
    assert not any(name in inputs for name in ("pybind11.h", "ops/conv2d.h", "ivalue.h"))
    assert images(real.work / "a.o") == {"sm_80", "compute_80"}

    libraries = [f"-L{venv / SITE}/torch/lib", "-ltorch_cpu", "-lc10"]
    real.nvcc("-shared", "a.o", "-o", "a.so", *libraries, VIRTUAL_ENV=venv)
    code = "import ctypes, torch; ctypes.CDLL('./a.so').show()"
    assert real.run(venv / "bin/python", "-c", code).stdout == "1 1 3\n"


@pytest.mark.parametrize(
    ("version", "cuda", "standard", "source", "has_values"),
    [
        (OLD_TORCH, "11.8", 14, HOST, False),
        ("2.16.0", "13.0", 20, HOST, True),
        ("2.16.0", "13.0", 20, "#include <ATen/ATen.h>\n" + SCALE, False),
    ],
    ids=["oldest", "newest", "newest-aten"],
)
def test_other_releases_of_pytorch_compile_lean(real, version, cuda, standard, source, has_values):
    """Only as C++, which takes a third of the time."""
    toolkit = real.toolkit(cuda, real.root / "fake")
    write(real.work / "a.cu", source)
    write(real.work / "scale.h", SCALE)
    call = real.compile(
        "-c", "a.cu", *flags(version), NVCC_SHIM_HEADERS="lean", NVCC_SHIM_CUDA=toolkit
    )
    folders = [word for word in call.args if word.startswith("-I")]
    assert "/lean/" in folders[0]
    real.run("g++", "-fsyntax-only", "-MD", f"-std=c++{standard}", *folders, "-x", "c++", "a.cu")
    assert ("ivalue.h" in (real.work / "a.d").read_text()) == has_values
