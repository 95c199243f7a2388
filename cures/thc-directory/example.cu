// build: TORCH=2.7.1 nvcc -arch=sm_80 --expt-relaxed-constexpr -lc10
// prints: 1
#include <THCDeviceUtils.cuh>
#include <cstdio>

__global__ void kernel(unsigned *mask)
{
    *mask = ACTIVE_MASK();
}

int main()
{
    std::puts("1");
}
