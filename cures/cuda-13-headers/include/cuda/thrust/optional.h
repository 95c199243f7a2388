#pragma once

#include "../thrust_names.h"
