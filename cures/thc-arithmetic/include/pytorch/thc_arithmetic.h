// The helpers that THCDeviceUtils.cuh lost. With two parameters, these yield to a source's own.
#pragma once

#ifdef __CUDACC__
#define NVCC_SHIM_ANYWHERE __host__ __device__
#else
#define NVCC_SHIM_ANYWHERE
#endif

template <class T, class Divisor> NVCC_SHIM_ANYWHERE inline T THCCeilDiv(T a, Divisor b)
{
    return (a + static_cast<T>(b) - 1) / static_cast<T>(b);
}

template <class T, class Step> NVCC_SHIM_ANYWHERE inline T THCRoundUp(T a, Step b)
{
    return THCCeilDiv<T, Step>(a, b) * static_cast<T>(b);
}
