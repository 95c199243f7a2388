// As the cmath beside this file.
#pragma GCC system_header
#pragma push_macro("lerp")
#undef lerp
#define lerp nvcc_shim_standard_lerp
#include_next <math.h>
#pragma pop_macro("lerp")
