// build: CUDA=13.0 nvcc
// was: CUDA=12.6 nvcc -include thrust/distance.h -include thrust/tuple.h
// prints: 3 7
#include <cstdio>
#include <thrust/pair.h>

int main()
{
    int numbers[] = {1, 2, 3};
    std::printf("%d %d\n", int(thrust::distance(numbers, numbers + 3)),
                thrust::get<1>(thrust::make_tuple(6, 7)));
}
