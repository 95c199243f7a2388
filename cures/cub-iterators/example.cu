// build: CUDA=13.0 nvcc
// was: CUDA=12.6 nvcc -include cub/cub.cuh
// prints: 24 7; 6 2 1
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
    std::printf("%d %d; ", doubled[2], cub::ConstantInputIterator<int>(7)[3]);
    int numbers[] = {1, 2, 3};
    using Doubled = cub::TransformInputIterator<float, Twice, int *>;
    Doubled first(numbers, Twice()), last = first + 2;
    std::printf(
        "%g %d %d\n", *last, int(last - first),
        std::is_same<thrust::iterator_system<Doubled>::type, thrust::any_system_tag>::value);
}
