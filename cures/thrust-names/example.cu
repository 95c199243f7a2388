// build: CUDA=13.0 nvcc
// prints: 9 2
#include <cstdio>
#include <thrust/functional.h>

struct Square : thrust::unary_function<int, long> {
    result_type operator()(argument_type x) const
    {
        return x * x;
    }
};

int main()
{
    std::printf("%ld %d\n", Square()(3), thrust::identity<int>()(2.5));
}
