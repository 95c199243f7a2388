// build: CUDA=13.0 nvcc
// prints: 5 2 7 3 0 3 4 5
#include <cstdio>
#include <cub/block/block_reduce.cuh>

__global__ void kernel(float *x)
{
    using Reduce = cub::BlockReduce<float, 64>;
    __shared__ Reduce::TempStorage storage;
    x[cub::LaneId()] = Reduce(storage).Reduce(cub::FpLimits<float>::Lowest(), cub::Max());
    cub::CTA_SYNC();
}

int main()
{
    std::printf("%d %d %d %d %d %d %d %d\n", cub::Max()(2, 5), cub::Min()(2, 5), cub::Sum()(2, 5),
                cub::Difference()(5, 2), cub::Equality()(2, 5), cub::DivideAndRoundUp(9, 4),
                cub::Int2Type<4>::VALUE, CUB_MAX(2, 5));
}
