// build: CUDA=13.0 nvcc
// was: CUDA=12.6 nvcc
// prints: 0 on 3
#include <cstdio>
#include <cuda.h>

// There may be no GPU, so the example plays the driver.
#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext *, CUctxCreateParams *, unsigned flags, CUdevice device)
#else
CUresult cuCtxCreate(CUcontext *, unsigned flags, CUdevice device)
#endif
{
    std::printf("%u on %d\n", flags, device);
    return CUDA_SUCCESS;
}

int main()
{
    CUcontext context;
    cuCtxCreate(&context, 0, 3);
}
