// CUB's iterators, which CUDA 13 removed in favour of Thrust's.
#pragma once

#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace cub
{
template <class Value, class Function, class Iterator, class Offset = ptrdiff_t>
using TransformInputIterator = ::thrust::transform_iterator<Function, Iterator, Value, Value>;

template <class Value, class Offset = ptrdiff_t>
using CountingInputIterator = ::thrust::counting_iterator<Value>;

template <class Value, class Offset = ptrdiff_t>
using ConstantInputIterator = ::thrust::constant_iterator<Value>;

template <class Offset = ptrdiff_t> using DiscardOutputIterator = ::thrust::discard_iterator<>;
} // namespace cub
