// build: CUDA=13.0 nvcc
// prints: 24 7
#include <cstdio>
#include <cub/util_type.cuh>

struct Twice {
    __host__ __device__ int operator()(int x) const
    {
        return 2 * x;
    }
};

int main()
{
    cub::CountingInputIterator<int> from_ten(10);
    cub::TransformInputIterator<int, Twice, decltype(from_ten)> doubled(from_ten, Twice());
    std::printf("%d %d\n", doubled[2], cub::ConstantInputIterator<int>(7)[3]);
}
