// build: TORCH=2.16.0 CXX=gcc-14 c++ -ldl
// prints: 3
#include <cstdio>
#include <nvToolsExt.h>

int main()
{
    nvtxMarkA("mark");
    std::printf("%d\n", NVTX_VERSION);
}
