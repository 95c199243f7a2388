// build: CUDA=13.0 nvcc
// was: CUDA=12.6 nvcc -w
// prints: 1
#include <cstdio>

int main()
{
    std::printf("%d\n", cudaThreadSynchronize() == cudaDeviceSynchronize());
}
