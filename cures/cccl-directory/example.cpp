// build: CUDA=13.0 CXX=gcc-14 NO_CUDA_INCLUDE=1 c++
// was: CUDA=12.6 c++
// prints: 5
#include <cstdio>
#include <cuda/std/utility>

int main()
{
    std::printf("%d\n", cuda::std::make_pair(4, 5).second);
}
