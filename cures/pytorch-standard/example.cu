// build: TORCH=2.16.0 c++ -x c++ -std=c++17 -lc10
// build: TORCH=2.16.0 nvcc -std=c++17 -lc10
// prints: 202002
#include <c10/core/Scalar.h>
#include <cstdio>

int main()
{
    std::printf("%ld\n", __cplusplus);
}
