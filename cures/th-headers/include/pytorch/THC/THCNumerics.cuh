// Arithmetic by name, for any scalar type. Half precision computes in float, as it did.
#pragma once

#include "THCGeneral.h"

#include <ATen/OpMathType.h>
#include <ATen/cuda/NumericLimits.cuh>

#define NVCC_SHIM_OPERATOR(Result, name, sign)                                                     \
    static __host__ __device__ Result name(T a, T b)                                               \
    {                                                                                              \
        return Wide(a) sign Wide(b);                                                               \
    }
#define NVCC_SHIM_FUNCTION(Result, name)                                                           \
    static __host__ __device__ Result name(T a)                                                    \
    {                                                                                              \
        return ::name(Wide(a));                                                                    \
    }

template <class T> struct THCNumerics {
    using Wide = at::opmath_type<T>;

    static __host__ __device__ T min()
    {
        return at::numeric_limits<T>::lowest();
    }
    static __host__ __device__ T max()
    {
        return at::numeric_limits<T>::max();
    }
    static __host__ __device__ T lower_bound()
    {
        return at::numeric_limits<T>::lower_bound();
    }
    static __host__ __device__ T upper_bound()
    {
        return at::numeric_limits<T>::upper_bound();
    }
    static __host__ __device__ T neg(T a)
    {
        return -Wide(a);
    }
    static __host__ __device__ T pow(T a, T b)
    {
        static_assert(!std::is_integral<T>::value, "THC's exact integer power has no successor");
        return ::pow(Wide(a), Wide(b));
    }

    NVCC_SHIM_OPERATOR(bool, lt, <)
    NVCC_SHIM_OPERATOR(bool, le, <=)
    NVCC_SHIM_OPERATOR(bool, gt, >)
    NVCC_SHIM_OPERATOR(bool, ge, >=)
    NVCC_SHIM_OPERATOR(bool, eq, ==)
    NVCC_SHIM_OPERATOR(bool, ne, !=)
    NVCC_SHIM_OPERATOR(T, add, +)
    NVCC_SHIM_OPERATOR(T, sub, -)
    NVCC_SHIM_OPERATOR(T, mul, *)
    NVCC_SHIM_OPERATOR(T, div, /)
    NVCC_SHIM_FUNCTION(T, abs)
    NVCC_SHIM_FUNCTION(T, exp)
    NVCC_SHIM_FUNCTION(T, log)
    NVCC_SHIM_FUNCTION(T, log1p)
    NVCC_SHIM_FUNCTION(T, sqrt)
    NVCC_SHIM_FUNCTION(T, rsqrt)
    NVCC_SHIM_FUNCTION(T, sin)
    NVCC_SHIM_FUNCTION(T, cos)
    NVCC_SHIM_FUNCTION(T, tanh)
    NVCC_SHIM_FUNCTION(T, erf)
    NVCC_SHIM_FUNCTION(T, floor)
    NVCC_SHIM_FUNCTION(T, ceil)
    NVCC_SHIM_FUNCTION(bool, isnan)
    NVCC_SHIM_FUNCTION(bool, isinf)
};

#undef NVCC_SHIM_OPERATOR
#undef NVCC_SHIM_FUNCTION

template <class In, class Out> struct ScalarConvert {
    static __host__ __device__ Out to(const In value)
    {
        return static_cast<Out>(value);
    }
};

template <class Out, class In> __host__ __device__ Out scalar_cast(In value)
{
    return ScalarConvert<In, Out>::to(value);
}
