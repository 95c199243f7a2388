// build: TORCH=2.7.1 NO_CUDA_INCLUDE=1 c++ -nostdinc
// prints: 9
#include <cudnn_version.h>

extern "C" int printf(const char *, ...);

int main()
{
    printf("%d\n", CUDNN_MAJOR);
}
