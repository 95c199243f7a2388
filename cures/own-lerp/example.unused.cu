// build: CUDA=12.6 nvcc -std=c++20
// was: CUDA=12.6 nvcc -std=c++17
// prints: 1.5
#include <cstdio>

// Nothing calls it, so only the host compiler objects.
inline __host__ __device__ float lerp(float a, float b, float t)
{
    return a + t * (b - a);
}

int main()
{
    std::printf("%g\n", sqrt(2.25));
}
