// Lets the AT_DISPATCH macros take tensor.type() again. It includes nothing, so the macros that a
// source sets ahead of PyTorch's headers keep their effect.
#pragma once

namespace at
{
class DeprecatedTypeProperties;
}

namespace detail
{
// As a template it needs no complete type, and it yields to the overload of an older PyTorch.
template <class Type = at::DeprecatedTypeProperties>
auto scalar_type(const at::DeprecatedTypeProperties &type)
    -> decltype(static_cast<const Type &>(type).scalarType())
{
    return static_cast<const Type &>(type).scalarType();
}
} // namespace detail
