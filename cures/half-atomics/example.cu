// fails: CUDA=12.6 nvcc -arch=sm_60
#include <cuda_fp16.h>

__global__ void kernel(__half *x)
{
    atomicAdd(x, x[1]);
}
