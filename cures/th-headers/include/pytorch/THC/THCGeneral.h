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

#define THCudaCheck C10_CUDA_CHECK
#define THCudaCheckWarn C10_CUDA_CHECK_WARN
#define THCublasCheck TORCH_CUDABLAS_CHECK
#define THCusparseCheck TORCH_CUDASPARSE_CHECK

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
    NVCC_SHIM_WITHOUT(state, ::c10::cuda::CUDACachingAllocator::raw_alloc(size))
#define THCudaFree(state, data)                                                                    \
    NVCC_SHIM_WITHOUT(state, ::c10::cuda::CUDACachingAllocator::raw_delete(data))
