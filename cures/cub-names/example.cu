// build: CUDA=13.0 nvcc
// was: CUDA=12.6 nvcc
// prints: 5 2 7 3 0 3 4 5; nan 1 nan 1 -0 0 2.5; 2 1 8 6 3 2; -65504 1.79769e+308
#include <cmath>
#include <cstdio>
#include <cub/block/block_reduce.cuh>
#include <cub/util_math.cuh>
#include <cuda_fp16.h>

__global__ void kernel(float *x)
{
    using Reduce = cub::BlockReduce<float, 64>;
    __shared__ Reduce::TempStorage storage;
    x[cub::LaneId()] = Reduce(storage).Reduce(cub::FpLimits<float>::Lowest(), cub::Max());
    cub::CTA_SYNC();
}

int main()
{
    std::printf("%d %d %d %d %d %d %d %d; ", cub::Max()(2, 5), cub::Min()(2, 5), cub::Sum()(2, 5),
                cub::Difference()(5, 2), cub::Equality()(2, 5), cub::DivideAndRoundUp(9, 4),
                cub::Int2Type<4>::VALUE, CUB_MAX(2, 5));
    std::printf("%g %g %g %g %g %g %g; ", cub::Max()(NAN, 1.f), cub::Max()(1.f, NAN),
                cub::Min()(NAN, 1.f), cub::Min()(1.f, NAN), cub::Max()(-0.f, 0.f),
                cub::Min()(0., -0.), cub::Max()(2, 2.5));
    std::printf("%d %d %d %d %d %d; ", cub::Division()(5, 2), cub::Inequality()(NAN, NAN),
                CUB_ROUND_UP_NEAREST(9, 2 + 2), CUB_ROUND_DOWN_NEAREST(7, 3),
                CUB_QUOTIENT_CEILING(9, 4), CUB_MIN(2, 5));
    std::printf("%g %g\n", __half2float(cub::FpLimits<__half>::Lowest()),
                cub::FpLimits<double>::Max());
}
