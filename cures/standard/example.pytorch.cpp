// build: TORCH=2.7.1 c++ -std=c++14
// build: TORCH=2.7.1 CXX=clang++ c++ -std=gnu++1y
// prints: 201703
#include <c10/util/C++17.h>
#include <cstdio>

int main()
{
    std::printf("%ld\n", __cplusplus);
}
