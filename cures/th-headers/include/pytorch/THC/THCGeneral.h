// THC's checks, streams and memory, on ATen and c10.
#pragma once

#include "../TH/THGeneral.h"

#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <cuda.h>
#include <cuda_runtime.h>

struct THCState;

namespace nvcc_shim
{
template <class Context>
auto start_cuda(Context &context, int) -> decltype(context.lazyInitDevice(at::kCUDA))
{
    context.lazyInitDevice(at::kCUDA);
}

template <class Context> void start_cuda(Context &context, long)
{
    context.lazyInitCUDA();
}

// Unlike c10's checks, these leave CUDA's last error for the caller to read.
inline void check_cuda(cudaError_t status, const char *file, int line)
{
    if (status != cudaSuccess)
        fail(file, line, "", "cuda runtime error (%d) : %s", status, cudaGetErrorString(status));
}

inline void warn_of_cuda(cudaError_t status, const char *file, int line)
{
    if (status != cudaSuccess)
        fprintf(stderr, "THCudaCheckWarn FAIL file=%s line=%d error=%d : %s\n", file, line, status,
                cudaGetErrorString(status));
}

inline void check_library(const char *name, int status, const char *file, int line)
{
    if (status != 0)
        fail(file, line, name, " runtime error : status %d", status);
}

struct StartCuda {
};

// The handle is opaque, and only needs to differ from null.
inline THCState *operator->*(bool, StartCuda)
{
    start_cuda(at::globalContext(), 0);
    return reinterpret_cast<THCState *>(&at::globalContext());
}
} // namespace nvcc_shim

// These members of at::Context returned the state. A macro has to continue `context.` with some
// member, and ->* then binds tighter than whatever the call stands in.
#define lazyInitCUDA() hasCUDA()->*::nvcc_shim::StartCuda()
#define getTHCState() lazyInitCUDA()

// No library defines the `extern THCState *state` that sources declare. Macros can evaluate that
// argument without reading it; functions could not.
#define NVCC_SHIM_WITHOUT(state, call) ((void)(state), call)

#define THCudaCheck(status) ::nvcc_shim::check_cuda(status, __FILE__, __LINE__)
#define THCudaCheckWarn(status) ::nvcc_shim::warn_of_cuda(status, __FILE__, __LINE__)
#define THCublasCheck(status) ::nvcc_shim::check_library("cublas", status, __FILE__, __LINE__)
#define THCusparseCheck(status) ::nvcc_shim::check_library("cusparse", status, __FILE__, __LINE__)

#define THCState_getCurrentStream(state)                                                           \
    NVCC_SHIM_WITHOUT(state, ::at::cuda::getCurrentCUDAStream().stream())
#define THCState_getCurrentStreamOnDevice(state, device)                                           \
    NVCC_SHIM_WITHOUT(state, ::at::cuda::getCurrentCUDAStream(device).stream())
#define THCState_getCurrentBlasHandle(state)                                                       \
    NVCC_SHIM_WITHOUT(state, ::at::cuda::getCurrentCUDABlasHandle())
#define THCState_getCurrentSparseHandle(state)                                                     \
    NVCC_SHIM_WITHOUT(state, ::at::cuda::getCurrentCUDASparseHandle())
#define THCState_getCurrentDeviceProperties(state)                                                 \
    NVCC_SHIM_WITHOUT(state, ::at::cuda::getCurrentDeviceProperties())
#define THCState_getDeviceProperties(state, device)                                                \
    NVCC_SHIM_WITHOUT(state, ::at::cuda::getDeviceProperties(device))
#define THCState_getNumDevices(state) NVCC_SHIM_WITHOUT(state, int(::c10::cuda::device_count()))

#define THCudaMalloc(state, size)                                                                  \
    NVCC_SHIM_WITHOUT(state, (THCudaCheck(cudaGetLastError()),                                     \
                              ::c10::cuda::CUDACachingAllocator::raw_alloc(size)))
#define THCudaFree(state, data)                                                                    \
    NVCC_SHIM_WITHOUT(state, ::c10::cuda::CUDACachingAllocator::raw_delete(data))
