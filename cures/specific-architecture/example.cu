// fails: CUDA=13.0 nvcc -arch=sm_120
__global__ void kernel()
{
    asm volatile("wgmma.fence.sync.aligned;");
}
