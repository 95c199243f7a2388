// build: CUDA=11.8 nvcc -ccbin g++-12 -allow-unsupported-compiler
// prints: 16
#include <cstdio>
#include <immintrin.h>

int main()
{
    std::printf("%zu\n", sizeof(__m128));
}
