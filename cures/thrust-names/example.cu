// build: CUDA=13.0 nvcc
// was: CUDA=12.6 nvcc
// prints: 9 2 -inf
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
    std::printf("%ld %d %g\n", Square()(3), thrust::identity<int>()(2.5),
                thrust::identity<>()(-1e308 * Square()(2)));
}
