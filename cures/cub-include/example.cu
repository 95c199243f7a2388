// build: CUDA=12.6 nvcc
// prints: 1
#include <cstdio>
#include <cub/util_type.cuh>

int main()
{
    std::printf("%d\n", std::is_class<cub::DeviceRadixSort>::value);
}
