// build: TORCH=2.7.1 c++ -x c++ -lc10
// build: TORCH=2.7.1 nvcc -lc10
// was: TORCH=1.13.1 c++ -x c++ -w -D_GLIBCXX_USE_CXX11_ABI=0 -ltorch_cpu -lc10
// prints: 8
#include <ATen/Dispatch.h>
#include <ATen/core/DeprecatedTypeProperties.h>
#include <cstdio>

int main()
{
    at::DeprecatedTypeProperties type(at::Backend::CPU, at::kDouble);
    AT_DISPATCH_FLOATING_TYPES(type, "size", [&] { std::printf("%zu\n", sizeof(scalar_t)); });
}
