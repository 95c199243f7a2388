#pragma once

#include "../../cub_iterators.h"
