// build: TORCH=2.7.1 c++ -ltorch_cpu -lc10
// prints: 0.25
#include <ATen/ops/ones.h>
#include <cstdio>

namespace torch
{
using namespace at;
}

int main()
{
    std::printf("%g\n", torch::linalg::inv(torch::ones({1, 1}).mul(4)).item<double>());
}
