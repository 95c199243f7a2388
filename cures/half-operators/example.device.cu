// build: CUDA=13.0 nvcc -arch=sm_80 HALF_MACROS
// was: CUDA=12.6 nvcc -arch=sm_80
// prints on a GPU: 2048 inf -0 0 1
#include <cmath>
#include <cstdio>
#include <cuda_fp16.h>

__global__ void kernel(float *x)
{
    __half big = __float2half(x[0]), one = __float2half(x[1]), nan = __float2half(x[2]);
    // Each step rounds to half precision, so adding one twice changes nothing.
    x[0] = __half2float(big + one + one);
    x[1] = __half2float(big * big);
    x[2] = __half2float((one - one) * -one);
    x[3] = nan == nan;
    x[4] = nan != nan;
}

int main()
{
    float *x;
    cudaMallocHost(&x, 5 * sizeof *x);
    x[0] = 2048, x[1] = 1, x[2] = NAN;
    kernel<<<1, 1>>>(x);
    cudaDeviceSynchronize();
    std::printf("%g %g %g %g %g\n", x[0], x[1], x[2], x[3], x[4]);
}
