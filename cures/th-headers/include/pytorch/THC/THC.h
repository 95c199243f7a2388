// The parts of THC that have a successor. Its tensors have none.
#pragma once

#include "../thc_arithmetic.h"
#include "THCBlas.h"
#include "THCGeneral.h"
