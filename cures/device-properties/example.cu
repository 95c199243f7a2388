// fails: CUDA=13.0 nvcc
// fails: CUDA=13.0 c++ -x c++
#include <cuda_runtime_api.h>

int rate(cudaDeviceProp properties)
{
    return properties.clockRate;
}
