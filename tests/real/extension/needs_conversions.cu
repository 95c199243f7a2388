// Compiles only when the CONVERSIONS macros go and the OPERATORS macros stay.
#include <cuda_fp16.h>

__device__ __half operator-(const __half &a, const __half &b)
{
    return __float2half((float)a - (float)b);
}

__global__ void subtract(__half *x)
{
    x[0] = x[1] - x[2];
}
