// fails: c++
#include <THC/THCDeviceTensor.cuh>
