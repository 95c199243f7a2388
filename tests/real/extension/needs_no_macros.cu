// PyTorch's macros hide both the conversion and the operator.
#include <cuda_fp16.h>

__global__ void scale(__half *x, float *y, __half2 *pairs)
{
    y[0] = (float)x[0] * 2;
#if __CUDA_ARCH__ >= 530
    pairs[0] = pairs[1] * pairs[2];
#endif
}
