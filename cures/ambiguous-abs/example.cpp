// fails: AFTER=standard-include c++
#include <cuda_runtime_api.h>

double length(double x)
{
    return sqrt(abs(x));
}
