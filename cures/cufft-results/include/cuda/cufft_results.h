// The statuses that CUDA 13 removed from cuFFT. No other status has taken their numbers.
#pragma once

#include <cufft.h>

#define CUFFT_INCOMPLETE_PARAMETER_LIST (static_cast<cufftResult>(0xA))
#define CUFFT_PARSE_ERROR (static_cast<cufftResult>(0xC))
#define CUFFT_LICENSE_ERROR (static_cast<cufftResult>(0xF))
