// Both rivals return their argument. These do too, and win because they are more specialised.
#pragma once

namespace cuda::std
{
template <template <class...> class Class, class... Types>
__host__ __device__ constexpr Class<Types...> *__to_address(Class<Types...> *pointer) noexcept
{
    return pointer;
}

template <template <class...> class Class, class... Types>
__host__ __device__ constexpr const Class<Types...> *
__to_address(const Class<Types...> *pointer) noexcept
{
    return pointer;
}
} // namespace cuda::std
