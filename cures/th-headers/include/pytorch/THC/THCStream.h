#pragma once

#include "THCGeneral.h"
