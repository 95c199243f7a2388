// fails: CUDA=13.0 nvcc -arch=sm_75
__global__ void kernel()
{
    asm volatile("cp.async.wait_all;");
}
