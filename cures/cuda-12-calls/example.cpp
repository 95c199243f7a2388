// build: CUDA=13.0 c++
// build: CUDA=13.0 CXX=clang++ c++
// was: CUDA=12.6 c++
// prints: flags 4 on 1; 8 bytes to -1; 16 bytes to 2; 114
#include <cstdio>
#include <cuda.h>
#include <cuda_runtime_api.h>

// There may be no GPU, so the example plays the library, and prints what arrives there.
#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext *, CUctxCreateParams *parameters, unsigned flags, CUdevice device)
{
    std::printf("flags %u on %d; %s", flags, device, parameters ? "with parameters" : "");
    return CUDA_SUCCESS;
}
cudaError_t cudaMemPrefetchAsync(const void *, size_t size, cudaMemLocation to, unsigned,
                                 cudaStream_t)
{
    std::printf("%zu bytes to %d; ", size, to.type == cudaMemLocationTypeHost ? -1 : to.id);
    return cudaSuccess;
}
#else
CUresult cuCtxCreate(CUcontext *, unsigned flags, CUdevice device)
{
    std::printf("flags %u on %d; ", flags, device);
    return CUDA_SUCCESS;
}
cudaError_t cudaMemPrefetchAsync(const void *, size_t size, int to, cudaStream_t)
{
    std::printf("%zu bytes to %d; ", size, to);
    return cudaSuccess;
}
#endif

int main()
{
    CUcontext context;
    cuCtxCreate(&context, CU_CTX_SCHED_BLOCKING_SYNC, 1);
    cudaMemPrefetchAsync(&context, 8, cudaCpuDeviceId);
    cudaMemPrefetchAsync(&context, 16, 2, nullptr);
    std::printf("%d\n", cudaDevAttrMaxTimelineSemaphoreInteropSupported);
}
