// build: CUDA=13.0 nvcc
// prints on a GPU: 512 1024 1024
#include <cstdio>

__device__ unsigned calls;

__device__ double atomicAdd(double *address, double value)
{
    atomicAdd(&calls, 1);
    auto *bits = reinterpret_cast<unsigned long long *>(address);
    for (unsigned long long seen = *bits, before;; seen = before) {
        before = atomicCAS(bits, seen, __double_as_longlong(__longlong_as_double(seen) + value));
        if (before == seen)
            return __longlong_as_double(seen);
    }
}

__device__ double wide;
__device__ float narrow;

__global__ void add()
{
    atomicAdd(&wide, 0.5);
    atomicAdd(&narrow, 1.f);
}

__global__ void show()
{
    printf("%g %g %u\n", wide, narrow, calls);
}

int main()
{
    add<<<4, 256>>>();
    show<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
