// build: CUDA=13.0 CXX=gcc-14 c++
// was: c++
// prints: 1 255
#include <cstdio>
#include <string>

enum class Level : uint8_t { highest = 255 };

int main()
{
    std::printf("%zu %d\n", sizeof(Level), int(Level::highest));
}
