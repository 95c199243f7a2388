// build: CUDA=13.0 nvcc -arch=sm_80 HALF_MACROS
// was: CUDA=12.6 nvcc -arch=sm_80 -D__CUDA_NO_HALF_OPERATORS__
// prints on a GPU: 2048 inf -0 0 -2
#include <cstdio>
#include <cuda_fp16.h>

__global__ void kernel(float *x)
{
    for (int i = 0; i < 4; i++)
        x[i] = float(__half(x[i]));
    x[4] = int(__half(x[4]));
}

int main()
{
    float *x;
    cudaMallocHost(&x, 5 * sizeof *x);
    x[0] = 2049, x[1] = 65520, x[2] = -0.f, x[3] = 1e-8f, x[4] = -2.75f;
    kernel<<<1, 1>>>(x);
    cudaDeviceSynchronize();
    std::printf("%g %g %g %g %g\n", x[0], x[1], x[2], x[3], x[4]);
}
