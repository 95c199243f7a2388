// The parts of TH that have a successor. Its tensors have none.
#pragma once

#include "THBlas.h"
#include "THGeneral.h"
#include "THMath.h"
