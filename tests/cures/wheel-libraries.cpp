// build: TORCH=2.7.1 CXX=gcc-14 c++ -lcudnn
// prints: 9
#include <cstdio>

extern "C" size_t cudnnGetVersion();

int main()
{
    std::printf("%zu\n", cudnnGetVersion() / 10000);
}
