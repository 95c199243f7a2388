// The factories that took a type ahead of the sizes: at::zeros(x.type(), {2, 3}).
#pragma once

#include <ATen/core/DeprecatedTypeProperties.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/rand.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/zeros.h>

#define NVCC_SHIM_FACTORY(name)                                                                    \
    inline Tensor name(const DeprecatedTypeProperties &type, IntArrayRef sizes)                    \
    {                                                                                              \
        return name(sizes, type.options());                                                        \
    }

namespace at
{
NVCC_SHIM_FACTORY(empty)
NVCC_SHIM_FACTORY(ones)
NVCC_SHIM_FACTORY(rand)
NVCC_SHIM_FACTORY(randn)
NVCC_SHIM_FACTORY(zeros)
} // namespace at

#undef NVCC_SHIM_FACTORY
