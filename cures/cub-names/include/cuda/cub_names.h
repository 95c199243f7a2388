// What CUB has removed. A name that CUB or the source declares in cub:: hides the one here.
#pragma once

#include <cub/version.cuh>

#include <cuda/std/limits>
#include <cuda/std/type_traits>
#if CUB_VERSION >= 300000
#include <cuda/ptx>
#include <cuda/std/functional>
#endif

namespace cub
{
namespace restored
{
#if CUB_VERSION >= 101600
template <bool condition, class Then, class Else> struct If {
    using Type = typename ::cuda::std::conditional<condition, Then, Else>::type;
};

template <class A, class B> struct Equals {
    enum { VALUE = ::cuda::std::is_same<A, B>::value, NEGATE = !VALUE };
};
#endif

#if CUB_VERSION >= 300000
// Unlike cuda::maximum and cuda::minimum, these give their first argument when either is a NaN.
struct Max {
    template <class A, class B>
    __host__ __device__ constexpr ::cuda::std::common_type_t<A, B> operator()(A &&a, B &&b) const
    {
        return b > a ? b : a;
    }
};

struct Min {
    template <class A, class B>
    __host__ __device__ constexpr ::cuda::std::common_type_t<A, B> operator()(A &&a, B &&b) const
    {
        return b < a ? b : a;
    }
};

using Sum = ::cuda::std::plus<>;
using Difference = ::cuda::std::minus<>;
using Division = ::cuda::std::divides<>;
using Equality = ::cuda::std::equal_to<>;
using Inequality = ::cuda::std::not_equal_to<>;

template <int number> struct Int2Type {
    enum { VALUE = number };
};

template <class T> struct FpLimits {
    static_assert(::cuda::std::numeric_limits<T>::is_specialized, "this type has no limits");
    static __host__ __device__ T Max()
    {
        return ::cuda::std::numeric_limits<T>::max();
    }
    static __host__ __device__ T Lowest()
    {
        return ::cuda::std::numeric_limits<T>::lowest();
    }
};

template <class T, class Divisor> __host__ __device__ constexpr T DivideAndRoundUp(T a, Divisor b)
{
    return static_cast<T>(a / b + (a % b != 0));
}

#ifdef __CUDACC__
__device__ inline void CTA_SYNC()
{
    __syncthreads();
}
__device__ inline int CTA_SYNC_AND(int vote)
{
    return __syncthreads_and(vote);
}
__device__ inline int CTA_SYNC_OR(int vote)
{
    return __syncthreads_or(vote);
}
__device__ inline void WARP_SYNC(unsigned mask)
{
    __syncwarp(mask);
}
__device__ inline int WARP_ANY(int vote, unsigned mask)
{
    return __any_sync(mask, vote);
}
__device__ inline int WARP_ALL(int vote, unsigned mask)
{
    return __all_sync(mask, vote);
}
__device__ inline int WARP_BALLOT(int vote, unsigned mask)
{
    return __ballot_sync(mask, vote);
}
__device__ inline unsigned LaneId()
{
    return ::cuda::ptx::get_sreg_laneid();
}
__device__ inline unsigned LaneMaskLt()
{
    return ::cuda::ptx::get_sreg_lanemask_lt();
}
__device__ inline unsigned LaneMaskLe()
{
    return ::cuda::ptx::get_sreg_lanemask_le();
}
__device__ inline unsigned LaneMaskGt()
{
    return ::cuda::ptx::get_sreg_lanemask_gt();
}
__device__ inline unsigned LaneMaskGe()
{
    return ::cuda::ptx::get_sreg_lanemask_ge();
}
#endif

#ifndef CUB_MAX
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
#endif
#ifndef CUB_MIN
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#endif
#define CUB_QUOTIENT_FLOOR(a, b) ((a) / (b))
#define CUB_QUOTIENT_CEILING(a, b) (((a) + (b)-1) / (b))
// CUB put no parentheses around the last b.
#define CUB_ROUND_DOWN_NEAREST(a, b) (CUB_QUOTIENT_FLOOR(a, b) * b)
#define CUB_ROUND_UP_NEAREST(a, b) (CUB_QUOTIENT_CEILING(a, b) * b)
#endif
} // namespace restored
using namespace restored;
} // namespace cub
