"""A few cures on real compilers. matrix/test_every_cure.py has all the others."""

import pytest
from cure_cases import QUICK, all_cases, check
from machine import HALF_MACROS, write


@pytest.mark.parametrize("case", [c for c in all_cases() if (c.file, c.line) in QUICK], ids=str)
def test_a_source_is_cured(real, case):
    check(real, case)


def test_only_the_source_that_needs_a_cure_gets_it(real):
    write(
        real.work / "a.cu",
        "#include <cstdio>\nfloat half_again();\n"
        'int main() { std::printf("%d %g\\n", __CUDA_NO_HALF_CONVERSIONS__, half_again()); }\n',
    )
    write(
        real.work / "h.cu",
        "#include <cuda_fp16.h>\nfloat half_again() { return (float)__float2half(.5f); }\n",
    )
    real.nvcc(*HALF_MACROS, "a.cu", "h.cu", "-o", "program")
    assert real.run(real.work / "program").stdout == "1 0.5\n"
    assert [entry for entry in (real.root / "tmp").iterdir()] == []


def test_the_errors_that_are_left_are_shown(real):
    write(
        real.work / "a.cu",
        "#include <cuda_fp16.h>\n__global__ void kernel(__half *x, float *y) {\n"
        "__shared__ volatile float all[99999]; all[threadIdx.x] = (float)*x; *y = all[7]; }\n",
    )
    errors = real.nvcc(*HALF_MACROS, "-c", "a.cu", status=255).stderr
    assert "too much shared data" in errors and "no suitable conversion" not in errors
    assert "cured on the way: half-conversions" in errors
