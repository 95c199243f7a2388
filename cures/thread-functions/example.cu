// build: CUDA=13.0 nvcc
// prints: 1
#include <cstdio>

int main()
{
    std::printf("%d\n", &cudaThreadSynchronize == &cudaDeviceSynchronize);
}
