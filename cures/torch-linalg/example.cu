// build: TORCH=2.7.1 nvcc -ltorch_cpu -lc10
// was: TORCH=1.13.1 nvcc -D_GLIBCXX_USE_CXX11_ABI=0 -ltorch_cpu -lc10
// prints: 2
#include <ATen/ops/ones.h>
#include <cstdio>

namespace torch
{
using namespace at;
}

#if __has_include(<torch/csrc/api/include/torch/linalg.h>)
#include <torch/csrc/api/include/torch/linalg.h>
#endif

int main()
{
    at::Tensor x = torch::ones({4});
    x = torch::linalg::linalg_norm(x, c10::optional<c10::Scalar>(), {}, false, {});
    std::printf("%g\n", x.item<double>());
}
