// build: TORCH=2.7.1 c++ -ltorch_cpu -lc10
// was: TORCH=1.13.1 c++ -D_GLIBCXX_USE_CXX11_ABI=0 -ltorch_cpu -lc10
// prints: 0.25 1e+10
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
    std::printf("%g ", torch::linalg::inv(torch::ones({1, 1}).mul(4)).item<double>());
    // Today's default tolerance would take the small value for zero.
    at::Tensor diagonal = torch::ones({2});
    diagonal[1].fill_(1e-10);
    std::printf("%.3g\n", torch::linalg::pinv(diagonal.diag())[1][1].item<double>());
}
