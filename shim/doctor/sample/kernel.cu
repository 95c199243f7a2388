// The host pass reads PyTorch's header. Each architecture's pass would only repeat that.
#if defined(WITH_PYTORCH) && !defined(__CUDA_ARCH__)
#include <c10/util/Exception.h>
#endif
#include <cstdio>
#include <cuda_fp16.h>

__global__ void square(float *x)
{
    *x = __half2float(__float2half(*x * *x));
}

// Prints CUDA's status, the driver's CUDA version, the square of 3, and the status in words.
extern "C" void run_kernel()
{
    float value = 3, *x;
    int driver = 0;
    cudaDriverGetVersion(&driver);
    cudaError_t status = cudaMalloc(&x, sizeof value);
    if (!status)
        status = cudaMemcpy(x, &value, sizeof value, cudaMemcpyHostToDevice);
    if (!status) {
        square<<<1, 1>>>(x);
        status = cudaGetLastError();
    }
    if (!status)
        status = cudaMemcpy(&value, x, sizeof value, cudaMemcpyDeviceToHost);
    std::printf("kernel: %d %d %g %s\n", status, driver, value, cudaGetErrorString(status));
    std::fflush(stdout);
}
