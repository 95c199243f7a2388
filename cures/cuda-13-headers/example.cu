// build: CUDA=13.0 nvcc
// prints: 12 127
#include <cstdio>
#include <cub/iterator/counting_input_iterator.cuh>
#include <texture_fetch_functions.h>
#include <thrust/limits.h>

int main()
{
    std::printf("%d %d\n", cub::CountingInputIterator<int>(10)[2],
                thrust::numeric_limits<signed char>::max());
}
