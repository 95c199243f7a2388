#pragma once

#include <ATen/native/SparseTensorUtils.h>
