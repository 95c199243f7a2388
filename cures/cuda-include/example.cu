// build: CUDA=12.6 nvcc
// prints: 2 3.14
#include <cstdio>

int main()
{
    std::printf("%zu %.2f\n", sizeof(__nv_bfloat16), CUDART_PI_F);
}
