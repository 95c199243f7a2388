// build: CUDA=13.0 nvcc -arch=sm_80
// was: CUDA=12.6 nvcc -arch=sm_80
// prints on a GPU: 3 -1; 8.5; 0
#include <cstdio>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/functional.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>

struct Square : thrust::unary_function<float, double> {
    __host__ __device__ result_type operator()(argument_type x) const
    {
        return x * x;
    }
};

int main()
{
    float numbers[] = {0.5f, -0.f, -2.5f, 1.f, 0.f, 1.f};
    thrust::device_vector<float> x(numbers, numbers + 6);
    auto first = x.begin();
    auto squares = thrust::make_transform_iterator(first, Square());
    // count_if adds up what the predicate returns, which shows the conversion to int.
    std::printf("%d %d; ", int(thrust::count_if(first, first + 4, thrust::identity<bool>())),
                int(thrust::count_if(first, first + 4, thrust::identity<int>())));
    std::printf("%g; %g\n", thrust::reduce(squares, squares + 6), thrust::reduce(squares, squares));
}
