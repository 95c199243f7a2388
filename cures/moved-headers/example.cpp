// build: TORCH=2.7.1 c++ -lc10
// prints: 1
#include <ATen/cuda/CUDAGuard.h>
#include <ATen/cuda/CUDAStream.h>
#include <cstdio>

int main()
{
    std::printf("%d\n", std::is_class_v<c10::cuda::CUDAGuard>);
}
