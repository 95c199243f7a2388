// build: TORCH=2.7.1 AFTER=thc-arithmetic nvcc -arch=sm_80 -w --expt-relaxed-constexpr
// prints on a GPU: 2048 inf 0 -0 -65504 -inf 1 0 2.71875; 2049 1 -3.40282e+38; 3 -1 12 -2
#include <THC/THCNumerics.cuh>
#include <cstdio>

#include <THC/THCDeviceUtils.cuh>

__global__ void kernel(float big, float one, float nan, int nine)
{
    using Half = THCNumerics<at::Half>;
    using Float = THCNumerics<float>;
    printf("%g %g %g %g ", float(Half::add(big, one)), float(Half::mul(big, big)),
           float(Half::sub(one, one)), float(Half::mul(-one, 0)));
    printf("%g %g %d %d %g; ", float(Half::min()), float(Half::lower_bound()), Half::ne(nan, nan),
           Half::ge(nan, one), float(Half::exp(one)));
    printf("%g %d %g; ", Float::add(big, one), Float::isnan(nan), Float::min());
    printf("%d %d %d %d\n", THCCeilDiv(nine, 4), THCCeilDiv(-nine, 4), THCRoundUp(nine, 4),
           scalar_cast<int>(at::Half(-2.75f * one)));
}

int main()
{
    kernel<<<1, 1>>>(2048, 1, NAN, 9);
    return cudaDeviceSynchronize();
}
