#pragma once

#include "../thc_arithmetic.h"
#include "THCNumerics.cuh"
