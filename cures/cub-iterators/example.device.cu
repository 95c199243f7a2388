// build: CUDA=13.0 nvcc -arch=sm_80
// was: CUDA=12.6 nvcc -arch=sm_80
// prints on a GPU: 5450 0 700; 10 12 13 3; 3; 3
#include <cstdio>
#include <cub/cub.cuh>
#include <thrust/reduce.h>

struct Half {
    __host__ __device__ float operator()(int x) const
    {
        return x / 2.f + 25.f;
    }
};

struct AsItIs {
    __host__ __device__ int operator()(int x) const
    {
        return x;
    }
};

int main()
{
    int *out, *flags, on_host[] = {1, 0, 1, 1};
    void *scratch;
    size_t size = 1 << 20;
    cudaMallocHost(&out, 8 * sizeof *out);
    cudaMalloc(&flags, sizeof on_host);
    cudaMalloc(&scratch, size);
    cudaMemcpy(flags, on_host, sizeof on_host, cudaMemcpyDefault);

    // The iterator's own type, int, cuts off each half.
    cub::CountingInputIterator<int> from_ten(10);
    cub::TransformInputIterator<int, Half, decltype(from_ten)> halves(from_ten, Half());
    cub::DeviceReduce::Sum(scratch, size, halves, out, 100);
    cub::DeviceReduce::Sum(scratch, size, halves, out + 1, 0);
    cub::DeviceReduce::Sum(scratch, size, cub::ConstantInputIterator<int>(7), out + 2, 100);
    cub::DeviceSelect::Flagged(scratch, size, from_ten, flags, out + 3, out + 6, 4);
    cub::DeviceSelect::Flagged(scratch, size, from_ten, flags, cub::DiscardOutputIterator<>(),
                               out + 7, 4);
    cudaDeviceSynchronize();
    std::printf("%d %d %d; %d %d %d %d; %d; ", out[0], out[1], out[2], out[3], out[4], out[5],
                out[6], out[7]);

    // Thrust must see that this memory is the GPU's.
    cub::TransformInputIterator<int, AsItIs, int *> on_gpu(flags, AsItIs());
    std::printf("%d\n", thrust::reduce(on_gpu, on_gpu + 4));
}
