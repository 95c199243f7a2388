// CUB's iterators, which CUDA 13 removed in favour of Thrust's.
#pragma once

#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/iterator_adaptor.h>

namespace cub
{
// Over a plain pointer, thrust::transform_iterator would make Thrust run on the host. CUB's
// belonged to any system, which means the GPU.
template <class Value, class Function, class Iterator, class Offset = ptrdiff_t>
class TransformInputIterator
    : public ::thrust::iterator_adaptor<TransformInputIterator<Value, Function, Iterator, Offset>,
                                        Iterator, Value, ::thrust::any_system_tag,
                                        ::thrust::random_access_traversal_tag, Value, Offset>
{
    friend class ::thrust::iterator_core_access;
    Function function;

    __host__ __device__ Value dereference() const
    {
        return function(*this->base());
    }

  public:
    __host__ __device__ TransformInputIterator(Iterator start, Function function)
        : TransformInputIterator::iterator_adaptor(start), function(function)
    {
    }
};

template <class Value, class Offset = ptrdiff_t>
using CountingInputIterator = ::thrust::counting_iterator<Value>;

template <class Value, class Offset = ptrdiff_t>
using ConstantInputIterator = ::thrust::constant_iterator<Value>;

template <class Offset = ptrdiff_t> using DiscardOutputIterator = ::thrust::discard_iterator<>;
} // namespace cub
