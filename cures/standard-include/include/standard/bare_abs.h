// abs(-1.5) is 1.5 after <math.h> or <stdlib.h>, and 1 after <cmath> or <cstdlib>. Nothing tells
// which of them the source has lost, so that call is an error. It yields to std::abs and to any
// function of the source's own that takes the type, and those leave no doubt.
#pragma once

#include <type_traits>

#ifndef NVCC_SHIM_INTEGER_ABS
template <class T, class... Lowest>
typename std::enable_if<std::is_floating_point<T>::value ||
                            (std::is_integral<T>::value && sizeof(T) > sizeof(int)),
                        T>::type
abs(T value, Lowest...)
{
    static_assert(sizeof(T) == 0, "this abs may or may not have cut its argument to an int");
    return value;
}
#endif
