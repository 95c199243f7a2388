// build: CUDA=12.1 nvcc -compress-mode=size
// build: CUDA=11.8 nvcc --split-compile 2 -Xfatbin -compress-all,-compress-mode=size
// build: CUDA=12.1 nvcc -forward-unknown-to-host-compiler --compress-mode=size
// was: CUDA=13.0 nvcc -compress-mode=size
// prints: 1
#include <cstdio>

__global__ void kernel()
{
}

int main()
{
    std::puts("1");
}
