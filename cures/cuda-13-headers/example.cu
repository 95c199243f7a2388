// build: CUDA=13.0 nvcc
// was: CUDA=12.1 nvcc
// prints: 12 127 0
#include <cstdio>
#include <cub/iterator/counting_input_iterator.cuh>
#include <cuda_fp16.h>
#include <texture_fetch_functions.h>
#include <thrust/limits.h>

int main()
{
    std::printf("%d %d %d\n", cub::CountingInputIterator<int>(10)[2],
                thrust::numeric_limits<signed char>::max(),
                thrust::numeric_limits<__half>::is_specialized);
}
