// build: CUDA=13.0 nvcc -std=c++14
// build: CUDA=13.0 nvcc --std c++11 -Xcompiler -O1,-std=c++11
// prints: 201703
#include <cstdio>
#include <thrust/version.h>

int main()
{
    std::printf("%ld\n", __cplusplus);
}
