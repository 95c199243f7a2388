// build: CUDA=12.6 nvcc
// build: CUDA=11.8 nvcc
// build: CUDA=13.0 nvcc -Xcompiler -fdiagnostics-color=always
// build: c++ -x c++ -fdiagnostics-color=always -fdiagnostics-urls=always
// build: CXX=clang++ c++ -x c++ -fcolor-diagnostics
// prints: 4 8 7 3.40282e+38
#include <cstdio>

int main()
{
    std::unique_ptr<int> seven(new int(7));
    std::printf("%zu %zu %d %g\n", sizeof(uint32_t), sizeof(std::uintptr_t), *seven, FLT_MAX);
}
