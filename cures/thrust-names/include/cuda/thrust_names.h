// What CUDA 13 removed from Thrust. A name that the source declares in thrust:: hides the one here.
#pragma once

#include <thrust/version.h>

#if THRUST_VERSION >= 300000
#include <cuda/std/functional>
#include <cuda/std/optional>
#include <limits>

namespace thrust
{
namespace restored
{
using ::cuda::std::nullopt;
using ::cuda::std::optional;

template <class T> struct numeric_limits : ::std::numeric_limits<T> {
};

template <class Argument, class Result> struct unary_function {
    using argument_type = Argument;
    using result_type = Result;
};

template <class First, class Second, class Result> struct binary_function {
    using first_argument_type = First;
    using second_argument_type = Second;
    using result_type = Result;
};

// Unlike its successor, it converts to T. The result is a value, so no temporary can dangle.
template <class T = void> struct identity : unary_function<T, T> {
    __host__ __device__ constexpr T operator()(const T &value) const
    {
        return value;
    }
};

template <> struct identity<void> : ::cuda::std::identity {
};
} // namespace restored
using namespace restored;
} // namespace thrust
#endif
