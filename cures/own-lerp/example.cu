// build: CUDA=13.0 nvcc -std=c++20
// was: CUDA=12.6 nvcc -std=c++17
// prints: 1.5 0 nan
#include <cmath>
#include <cstdio>

inline __host__ __device__ float lerp(float a, float b, float t)
{
    return a + t * (b - a);
}

// std::lerp gives 1 for the second.
int main()
{
    std::printf("%g %g %g\n", lerp(1.f, 2.f, .5f), lerp(1e20f, 1.f, 1), lerp(0.f, NAN, 0.));
}
