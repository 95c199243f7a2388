// build: CUDA=12.6 nvcc -arch=sm_80 HALF_MACROS
// build: CUDA=11.8 nvcc -arch=sm_80 HALF_MACROS
// prints: none of the macros
#include <cstdio>
#include <cuda_fp16.h>

__global__ void kernel(__half *x)
{
    x[0] = x[1] * x[2];
}

int main()
{
#if !defined(__CUDA_NO_HALF_OPERATORS__) && !defined(__CUDA_NO_HALF_CONVERSIONS__)
    std::puts("none of the macros");
#endif
}
