// build: TORCH=2.7.1 c++ -ltorch_cpu -lc10
// was: TORCH=1.13.1 c++ -D_GLIBCXX_USE_CXX11_ABI=0 -ltorch_cpu -lc10
// prints: 0.25 1e+10; 5 5 7 4; 9 64 2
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
    std::printf("%.3g; ", torch::linalg::pinv(diagonal.diag())[1][1].item<double>());

    // An empty list of dimensions in braces means all of them.
    namespace linalg = torch::linalg;
    at::Tensor m = torch::ones({2}).cumsum(0).add(2).diag(), out = torch::ones({2, 2});
    std::printf("%g %g %g %g; ",
                linalg::linalg_norm(m, c10::optional<c10::Scalar>(), {}, false, {}).item<double>(),
                linalg::norm(m, "fro", {0, 1}, false, {}).item<double>(),
                linalg::vector_norm(m, 1, {}, false, {}).item<double>(),
                linalg::svdvals(m, {})[0].item<double>());
    std::printf("%g ", linalg::multi_dot({m, m})[0][0].item<double>());
    linalg::matrix_power_out(m, 3, out);
    std::printf("%g %d\n", out[1][1].item<double>(), linalg::matrix_rank(m, 0., false).item<int>());
}
