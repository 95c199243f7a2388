// fails: CUDA=13.0 nvcc -arch=sm_120
__global__ void kernel()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 64;");
}
