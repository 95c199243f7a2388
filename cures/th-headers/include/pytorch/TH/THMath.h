#pragma once

#include <math.h>

inline double TH_sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

inline float TH_sigmoidf(float x)
{
    return 1 / (1 + expf(-x));
}
