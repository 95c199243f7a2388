// build: CUDA=12.1 nvcc -arch=sm_80 HALF_MACROS
// was: CUDA=12.1 nvcc -arch=sm_80
// prints: 1.5
#include <cstdio>
#include <cuda_fp16.h>

typedef __half data_t;

int main()
{
    data_t x = __float2half(1.5f);
    std::printf("%g\n", (float)x);
}
