// build: CUDA=13.0 nvcc -arch=sm_80 HALF_MACROS
// was: CUDA=12.6 nvcc -arch=sm_80 -D__CUDA_NO_HALF_OPERATORS__
// prints: 1.5
#include <cstdio>
#include <cuda_fp16.h>

// It would clash with CUDA's, so the macros for operators have to stay.
__device__ __half operator+(const __half &a, const __half &b)
{
    return __hadd(a, b);
}

int main()
{
    float x = (float)__float2half(1.5f); // a.cu(1): fatal error: these words are harmless
    std::printf("%g\n", x);
}
