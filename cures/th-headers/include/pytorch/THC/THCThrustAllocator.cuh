#pragma once

#include "THCGeneral.h"

#include <ATen/cuda/ThrustAllocator.h>

struct THCThrustAllocator : at::cuda::ThrustAllocator {
    THCThrustAllocator(THCState *)
    {
    }
};
