// build: TORCH=2.7.1 CXX=gcc-14 c++
// prints: 9 2
#include <cstdio>
#include <cudnn.h>
#include <nccl.h>

int main()
{
    std::printf("%d %d\n", CUDNN_MAJOR, NCCL_MAJOR);
}
