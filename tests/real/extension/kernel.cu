#include <cuda_runtime_api.h>

__global__ void twice(float *values)
{
    values[threadIdx.x] *= 2;
}

int kernel_headers_version()
{
    return CUDART_VERSION;
}

int kernel_compiler_version()
{
    return __CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10;
}
