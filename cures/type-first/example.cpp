// build: TORCH=2.7.1 c++ -ltorch_cpu -lc10
// prints: 6 8
#include <ATen/core/DeprecatedTypeProperties.h>
#include <ATen/ops/ones.h>
#include <cstdio>

int main()
{
    at::DeprecatedTypeProperties type(at::Backend::CPU, at::kDouble);
    at::Tensor ones = at::ones(type, {2, 3});
    std::printf("%g %ld\n", ones.sum().item<double>(), ones.element_size());
}
