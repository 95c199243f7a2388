// build: TORCH=2.7.1 nvcc -O0 -w -ltorch_cuda -ltorch_cpu -lc10_cuda -lc10 -lcublas
// prints: 3 12 -65504 1
#include <THC/THC.h>
#include <THC/THCAtomics.cuh>
#include <THC/THCDeviceUtils.cuh>
#include <THC/THCTensorMathReduce.cuh>
#include <THC/THCThrustAllocator.cuh>

// Nothing defines it, so the program links only if nothing reads it.
extern THCState *state;

template <class T> __global__ void kernel(T *x)
{
    x[THCCeilDiv(5, 2)] = THCNumerics<T>::add(THCNumerics<T>::exp(x[0]), scalar_cast<T>(1.f));
}

void needs_a_gpu(const float **a, float **c)
{
    THCState *own = at::globalContext().lazyInitCUDA();
    THCThrustAllocator allocator(own);
    auto *x = static_cast<float *>(THCudaMalloc(state, 16));
    kernel<<<1, 1, 0, THCState_getCurrentStream(state)>>>(x);
    kernel<<<1, 1>>>(reinterpret_cast<at::Half *>(x));
    THCudaBlas_Sgemm(state, 'n', 't', 1, 1, 1, 1, x, 1, x, 1, 0, x, 1);
    THCudaBlas_SgemmBatched(state, 'n', 't', 1, 1, 1, 1, a, 1, a, 1, 0, c, 1, 1);
    THCudaCheck(cudaGetLastError());
    THCudaFree(at::globalContext().lazyInitCUDA(), x);
}

int main()
{
    printf("%d %d %g %d\n", THCCeilDiv(9, 4), THCRoundUp(9, 4), float(THCNumerics<at::Half>::min()),
           THCNumerics<int>::lt(1, 2));
}
