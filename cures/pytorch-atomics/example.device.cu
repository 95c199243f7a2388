// build: TORCH=2.7.1 nvcc -arch=sm_80
// was: TORCH=1.13.1 nvcc -arch=sm_80 -include THC/THCAtomics.cuh
// prints on a GPU: 2048 1024 256
#include <c10/util/BFloat16.h>
#include <c10/util/Half.h>
#include <cstdio>

// The two halves share a word. A sum of ones stops where its type's steps become two.
__global__ void add(c10::Half *pair, c10::BFloat16 *wide)
{
    atomicAdd(pair, c10::Half(1));
    if (threadIdx.x % 4 == 0)
        atomicAdd(pair + 1, c10::Half(1));
    atomicAdd(wide, c10::BFloat16(1));
}

int main()
{
    c10::Half *x, sums[4];
    cudaMalloc(&x, sizeof sums);
    cudaMemset(x, 0, sizeof sums);
    add<<<16, 256>>>(x, reinterpret_cast<c10::BFloat16 *>(x + 2));
    cudaMemcpy(sums, x, sizeof sums, cudaMemcpyDefault);
    std::printf("%g %g %g\n", float(sums[0]), float(sums[1]),
                float(c10::BFloat16(sums[2].x, c10::BFloat16::from_bits())));
}
