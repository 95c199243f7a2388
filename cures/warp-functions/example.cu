// fails: CUDA=13.0 nvcc
// fails: CUDA=11.8 nvcc -arch=sm_80
__global__ void kernel(int *x)
{
    *x = __shfl_down(*x, 1);
}
