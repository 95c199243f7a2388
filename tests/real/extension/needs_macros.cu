// Without PyTorch's macros, cuda_fp16.h defines this operator too.
#include <cuda_fp16.h>

__device__ __half operator+(const __half &a, const __half &b)
{
    return __float2half(__half2float(a) + __half2float(b));
}

__global__ void add(__half *x)
{
    x[0] = x[1] + x[2];
}
