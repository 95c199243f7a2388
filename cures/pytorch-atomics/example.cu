// build: TORCH=2.7.1 nvcc -arch=sm_80 -lc10
// prints: 2
#include <c10/util/Half.h>
#include <cstdio>

__global__ void kernel(c10::Half *x)
{
    atomicAdd(x, x[1]);
}

int main()
{
    std::printf("%zu\n", sizeof(c10::Half));
}
