// build: CUDA=13.0 nvcc -arch=sm_80
// was: CUDA=12.6 nvcc -arch=sm_80
// prints on a GPU: 63 0 2016; nan 63 nan 0 -0 0; 999 -5; 5 1f 3f ffffffc0 ffffffe0 20 1 0 1 0 1
#include <cmath>
#include <cstdio>
#include <cub/cub.cuh>

template <class T, class Operation> __device__ T of_block(T value, Operation operation)
{
    using Reduce = cub::BlockReduce<T, 64>;
    __shared__ typename Reduce::TempStorage storage;
    T result = Reduce(storage).Reduce(value, operation);
    cub::CTA_SYNC();
    return result;
}

__global__ void reduce(float *out)
{
    int id = threadIdx.x;
    float nan_first = id == 0 ? NAN : id, nan_inside = id == 41 ? NAN : id;
    float results[] = {float(of_block(id, cub::Max())),      float(of_block(id, cub::Min())),
                       float(of_block(id, cub::Sum())),      of_block(nan_first, cub::Max()),
                       of_block(nan_inside, cub::Max()),     of_block(nan_first, cub::Min()),
                       of_block(nan_inside, cub::Min()),     of_block(id ? 0.f : -0.f, cub::Max()),
                       of_block(id ? -0.f : 0.f, cub::Min())};
    for (int i = 0; id == 0 && i < 9; i++)
        out[i] = results[i];
}

__global__ void vote(unsigned *out)
{
    bool is_chosen = threadIdx.x == 37;
    cub::WARP_SYNC(~0u);
    unsigned results[] = {cub::LaneId(),
                          cub::LaneMaskLt(),
                          cub::LaneMaskLe(),
                          cub::LaneMaskGt(),
                          cub::LaneMaskGe(),
                          unsigned(cub::WARP_BALLOT(is_chosen, ~0u)),
                          unsigned(cub::WARP_ANY(is_chosen, ~0u)),
                          unsigned(cub::WARP_ALL(is_chosen, ~0u)),
                          unsigned(cub::CTA_SYNC_OR(threadIdx.x == 0)),
                          unsigned(cub::CTA_SYNC_AND(threadIdx.x > 0)),
                          unsigned(cub::CTA_SYNC_AND(7))};
    for (int i = 0; is_chosen && i < 11; i++)
        out[i] = results[i];
}

int main()
{
    float *x;
    cudaMallocHost(&x, 1024 * sizeof *x);
    reduce<<<1, 64>>>(x);
    cudaDeviceSynchronize();
    std::printf("%g %g %g; %g %g %g %g %g %g;", x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7],
                x[8]);

    void *scratch;
    size_t size = 1 << 20;
    cudaMalloc(&scratch, size);
    for (int i = 0; i < 1000; i++)
        x[i] = i;
    cub::DeviceReduce::Reduce(scratch, size, x, x + 1000, 1000, cub::Max(), -5.f);
    cub::DeviceReduce::Reduce(scratch, size, x, x + 1001, 0, cub::Max(), -5.f);
    vote<<<1, 64>>>(reinterpret_cast<unsigned *>(x));
    cudaDeviceSynchronize();
    std::printf(" %g %g;", x[1000], x[1001]);
    for (int i = 0; i < 11; i++)
        std::printf(" %x", reinterpret_cast<unsigned *>(x)[i]);
    std::puts("");
}
