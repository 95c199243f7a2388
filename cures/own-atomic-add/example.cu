// build: CUDA=13.0 nvcc
// prints: 1
#include <cstdio>

__device__ double atomicAdd(double *address, double value)
{
    return *address += value;
}

__global__ void kernel(double *x, float *y)
{
    atomicAdd(x, 1.0);
    atomicAdd(y, 1.f);
}

int main()
{
    std::puts("1");
}
